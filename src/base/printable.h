/* Keeps text from mail or from users from acting on a log or a terminal. */
#pragma once

/* A copy of `text` that is one line of valid UTF-8: control and format characters, and bytes that
 * are not UTF-8, are written as \xNN. Free it with g_free. */
char *printable(const char *text);

/* For g_set_print_handler. Without a locale, GLib would print the ellipsis in its help as "?". */
void print_as_is(const char *text);
