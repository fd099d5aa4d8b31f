#include "cli/helpdesk/local_time.h"

#include "base/error.h"

#include <string.h>
#include <time.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, WEEK = 7 * DAY, UNSET = -1 };

/* "1/2/2027" is not among them: it is January in some countries, and February in others. */
static const char *const date_formats[] = {
    "%Y-%m-%d", "%Y/%m/%d",    "%d.%m.%Y",    "%d %b %Y", "%d-%b-%Y", "%b %d %Y", "%d %b",
    "%b %d",    "%a %d %b %Y", "%a %b %d %Y", "%a %d %b", "%a %b %d", NULL,
};

/* The groups of `pattern` if it matches, or NULL. Groups at the end that are unused are missing. */
static char **match(const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) found = NULL;
    return g_regex_match(regex, text, 0, &found) ? g_match_info_fetch_all(found) : NULL;
}

/* "3 days ago", "2h" or "now". */
static bool read_age(const char *text, int64_t *seconds)
{
    static const int64_t units[] = {['m'] = MINUTE, ['h'] = HOUR, ['d'] = DAY, ['w'] = WEEK};
    g_auto(GStrv) groups =
        match("^([0-9]{1,6}|an?) ?(m|mins?|minutes?|h|hours?|d|days?|w|weeks?)(?: ago)?$", text);
    *seconds = 0;
    if (groups)
        *seconds = units[(unsigned char)*groups[2]] *
                   (*groups[1] == 'a' ? 1 : g_ascii_strtoll(groups[1], NULL, 10));
    return groups || g_str_equal(text, "now");
}

/* Moves a time of day from the end of `text` into `time`. Returns how many seconds it stands for,
 * or 0 if there is none. */
static int cut_time_of_day(char *text, struct tm *time)
{
    static const char *const formats[] = {"%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p", "%I %p"};
    g_auto(GStrv) groups =
        match("^(.*?)(?:^|(?: at)? |(?<=[0-9])t)([0-9]+(?::[0-9:]+|(?::[0-9:]+)? ?[ap]m))$", text);
    for (size_t i = 0; groups && i < G_N_ELEMENTS(formats); i++) {
        *time = (struct tm){0};
        const char *end = strptime(groups[2], formats[i], time);
        if (end && !*end) {
            text[strlen(groups[1])] = '\0';
            return strstr(formats[i], "%S") ? 1 : MINUTE;
        }
    }
    return 0;
}

/* "today", "yesterday", "tuesday" or "last tuesday". `day` starts as today. */
static bool read_named_day(const char *text, GDate *day)
{
    bool is_last = g_str_has_prefix(text, "last ");
    struct tm named = {0};
    const char *end = strptime(text + (is_last ? strlen("last ") : 0), "%a", &named);
    if (end && !*end) {
        guint back = (g_date_get_weekday(day) + 7 - (guint)named.tm_wday) % 7;
        g_date_subtract_days(day, back == 0 && is_last ? 7 : back);
        return true;
    }
    if (g_str_equal(text, "yesterday"))
        g_date_subtract_days(day, 1);
    return !*text || g_str_equal(text, "today") || g_str_equal(text, "yesterday");
}

/* `day` starts as today. */
static bool read_date(const char *text, GDate *day)
{
    for (const char *const *format = date_formats; *format; format++) {
        struct tm date = {.tm_year = UNSET};
        const char *end = strptime(text, *format, &date);
        if (!end || *end)
            continue;
        GDateMonth month = (GDateMonth)(date.tm_mon + 1);
        bool is_ahead = month > g_date_get_month(day) ||
                        (month == g_date_get_month(day) && date.tm_mday > g_date_get_day(day));
        int year = date.tm_year == UNSET ? g_date_get_year(day) - is_ahead : date.tm_year + 1900;
        if (year < 1970 || !g_date_valid_dmy((GDateDay)date.tm_mday, month, (GDateYear)year))
            return false;
        g_date_set_dmy(day, (GDateDay)date.tm_mday, month, (GDateYear)year);
        return true;
    }
    return false;
}

static int64_t moment_of(const GDate *day, int days_later, const struct tm *time)
{
    struct tm moment;
    g_date_to_struct_tm(day, &moment);
    moment.tm_mday += days_later;
    moment.tm_hour = time->tm_hour;
    moment.tm_min = time->tm_min;
    moment.tm_sec = time->tm_sec;
    return mktime(&moment);
}

static bool read_calendar(char *text, int64_t now, Period *period)
{
    struct tm time = {0};
    int seconds = cut_time_of_day(text, &time);
    GDate day;
    g_date_clear(&day, 1);
    g_date_set_time_t(&day, now);
    if (!read_named_day(text, &day) && !read_date(text, &day))
        return false;
    period->first = moment_of(&day, 0, &time);
    period->last = (seconds > 0 ? period->first + seconds : moment_of(&day, 1, &time)) - 1;
    return true;
}

/* In lower case, with single blanks, and without commas or the "nd" of "2nd". */
static char *tidy(const char *text)
{
    g_autoptr(GRegex) filler = g_regex_new("(?:(?<=[0-9])(?:st|nd|rd|th)\\b|[\\s,])+", 0, 0, NULL);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *lower = g_ascii_strdown(valid, -1);
    return g_strstrip(g_regex_replace_literal(filler, lower, -1, 0, " ", 0, NULL));
}

bool local_time_parse(const char *text, int64_t now, Period *period, GError **error)
{
    g_autoptr(GDateTime) zoned = g_date_time_new_from_iso8601(text, NULL);
    g_autofree char *words = tidy(text);
    int64_t age;
    if (zoned)
        period->first = period->last = g_date_time_to_unix(zoned);
    else if (read_age(words, &age))
        period->first = period->last = now - age;
    else if (!*words || !read_calendar(words, now, period))
        return fail(error, EX_USAGE,
                    "cannot read \"%s\" as a time; write it as in 2027-01-31, \"31 Jan 14:30\", "
                    "yesterday, \"last tuesday\" or \"3 days ago\"",
                    text);
    return true;
}

char *local_time_format(const char *iso8601)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(iso8601, NULL);
    g_autoptr(GDateTime) local = time ? g_date_time_to_local(time) : NULL;
    return local ? g_date_time_format(local, "%F %T") : g_strdup("unknown");
}
