#include "base/header.h"

#include <glib.h>
#include <string.h>

const char *const header_names[] = {"X-Spam-Flag", "X-Spam-Status", "X-Hamsift"};

int header_index(const char *name, size_t length)
{
    while (length > 0 && g_ascii_isspace(name[length - 1]))
        length--;
    for (int i = 0; i < HEADER_COUNT; i++)
        if (strlen(header_names[i]) == length &&
            g_ascii_strncasecmp(name, header_names[i], length) == 0)
            return i;
    return -1;
}
