/* A folder for a fuzzer's files, which goes when the fuzzer ends. */
#pragma once

#include <ftw.h>
#include <glib.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char *scratch;

static inline int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                               int type G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

static inline void remove_scratch(void)
{
    nftw(scratch, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

static inline void make_scratch(void)
{
    scratch = g_dir_make_tmp("hamsift-fuzz.XXXXXX", NULL);
    g_assert(scratch);
    atexit(remove_scratch);
}

/* Returns the file's path, for the caller to free. */
static inline char *write_scratch(const char *name, const char *text)
{
    char *path = g_build_filename(scratch, name, NULL);
    g_assert(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}
