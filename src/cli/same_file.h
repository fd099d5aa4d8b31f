#pragma once

#include <stdbool.h>
#include <sys/stat.h>

/* Whether both paths exist and lead to one file. */
static inline bool is_same_file(const char *a, const char *b)
{
    struct stat x;
    struct stat y;
    return stat(a, &x) == 0 && stat(b, &y) == 0 && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}
