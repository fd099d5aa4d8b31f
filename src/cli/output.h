/* What `hamsift` prints. No text from mail, a file name or the daemon can act on the terminal. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* One line on standard output, or on standard error after the program's name. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);
void complain(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* One object on one line. */
void say_json(const json_t *object);

/* Keeps a count on the last line of a terminal, once a run has taken a moment. */
void progress_show(size_t count, const char *what);
void progress_clear(void);

/* Asks on the terminal. Anything but a yes is a no. */
bool is_confirmed(const char *question);

const char *plural(json_int_t count);

/* A reply's fields. They are "", 0 or false if missing. */
const char *text_of(const json_t *object, const char *key);
json_int_t integer_of(const json_t *object, const char *key);
double number_of(const json_t *object, const char *key);
bool flag_of(const json_t *object, const char *key);

/* Whose model a reply is about. */
const char *owner_of(const json_t *reply);
