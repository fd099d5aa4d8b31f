#include "cli/output.h"

#include "base/printable.h"

#include <stdio.h>
#include <unistd.h>

enum { PROGRESS_INTERVAL = 100 * G_TIME_SPAN_MILLISECOND };

static bool is_progress_shown;

void progress_show(size_t count, const char *what)
{
    static int64_t due;
    int64_t now = g_get_monotonic_time();
    if (now < due)
        return;
    if (due != 0 && isatty(STDERR_FILENO)) {
        (void)fprintf(stderr, "\r%zu %s\033[K", count, what);
        is_progress_shown = true;
    }
    due = now + PROGRESS_INTERVAL;
}

void progress_clear(void)
{
    if (is_progress_shown)
        (void)fputs("\r\033[K", stderr);
    is_progress_shown = false;
}

/* main checks standard output for errors, once, at the end. */
G_GNUC_PRINTF(3, 0)
static void print_line(FILE *stream, const char *prefix, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_autofree char *line = printable(text);
    progress_clear();
    (void)fprintf(stream, "%s%s\n", prefix, line);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(stdout, "", format, arguments);
    va_end(arguments);
}

void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(stderr, "hamsift: ", format, arguments);
    va_end(arguments);
}

void say_json(const json_t *object)
{
    progress_clear();
    json_dumpf(object, stdout, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    putchar('\n');
}

bool is_confirmed(const char *question)
{
    (void)fflush(stdout);
    (void)fprintf(stderr, "%s [y/N] ", question);
    char answer[16] = "";
    if (fgets(answer, sizeof answer, stdin))
        g_strstrip(answer);
    return g_ascii_strcasecmp(answer, "y") == 0 || g_ascii_strcasecmp(answer, "yes") == 0;
}

const char *plural(json_int_t count)
{
    return count == 1 ? "" : "s";
}

const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

json_int_t integer_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

double number_of(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

bool flag_of(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

const char *owner_of(const json_t *reply)
{
    const char *user = text_of(reply, "user");
    return *user ? user : "the site";
}
