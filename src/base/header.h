/* The headers that hamsift adds. Copies that arrive with a message are removed. */
#pragma once

#include <stddef.h>

enum { HEADER_FLAG, HEADER_STATUS, HEADER_VERDICT, HEADER_COUNT };

extern const char *const header_names[HEADER_COUNT];

/* The index of the header called `name`, or -1. Letter case and trailing blanks do not matter. */
int header_index(const char *name, size_t length);
