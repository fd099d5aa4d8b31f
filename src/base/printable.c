#include "base/printable.h"

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

static bool is_harmless(gunichar c)
{
    if (!g_unichar_validate(c))
        return false;
    GUnicodeType type = g_unichar_type(c);
    return type != G_UNICODE_CONTROL && type != G_UNICODE_FORMAT &&
           type != G_UNICODE_LINE_SEPARATOR && type != G_UNICODE_PARAGRAPH_SEPARATOR;
}

char *printable(const char *text)
{
    GString *out = g_string_sized_new(128);
    while (*text) {
        if (g_ascii_isprint(*text)) {
            g_string_append_c(out, *text++);
            continue;
        }
        gunichar c = g_utf8_get_char_validated(text, -1);
        if (is_harmless(c)) {
            g_string_append_unichar(out, c);
            text = g_utf8_next_char(text);
        } else {
            g_string_append_printf(out, "\\x%02x", (unsigned char)*text++);
        }
    }
    return g_string_free(out, FALSE);
}

void print_as_is(const char *text)
{
    (void)fputs(text, stdout);
}
