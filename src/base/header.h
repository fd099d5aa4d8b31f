/* The headers that hamsift adds. Copies that arrive with a message are removed. */
#pragma once

#include <stddef.h>

enum { HEADER_FLAG, HEADER_STATUS, HEADER_VERDICT, HEADER_COUNT };

extern const char *const header_names[HEADER_COUNT];

/* Which of them a field's name is, in any letter case and with blanks before its colon; or -1. */
int header_index(const char *name, size_t length);
