/* The headers that hamsift adds. Copies that arrive with a message are removed. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { HEADER_FLAG, HEADER_STATUS, HEADER_VERDICT, HEADER_COUNT };

/* The first of those that are hamsift's to add and remove. In a trial, the ones before it are left
 * to another filter. */
static inline int header_first_own(bool is_trial)
{
    return is_trial ? HEADER_VERDICT : HEADER_FLAG;
}

extern const char *const header_names[HEADER_COUNT];

/* The index of the header called `name`, or -1. Letter case and trailing blanks do not matter. */
int header_index(const char *name, size_t length);
