#include "cli/helpdesk/local_time.h"

#include "base/error.h"

#include <string.h>
#include <time.h>

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, WEEK = 7 * DAY, UNSET = -1 };

static const char *const date_formats[] = {
    "%Y-%m-%d",    "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y",
    "%d-%b-%Y",    "%b %d %Y", "%d.%m.",   "%d %b",    "%b %d",    "%a %d %b %Y",
    "%a %b %d %Y", "%a %d %b", "%a %b %d", NULL,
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

/* A time of day, with the zone that follows it. */
typedef struct Clock {
    struct tm time;
    int seconds; /* that it stands for; 0 if there is no time of day */
    bool has_zone;
} Clock;

static bool read_zone(const char *text, Clock *clock)
{
    tzset();
    if (!*text || g_ascii_strcasecmp(text, tzname[0]) == 0 ||
        g_ascii_strcasecmp(text, tzname[1]) == 0)
        return true;
    clock->has_zone = true;
    const char *end = strptime(text, "%z", &clock->time);
    return (end && !*end) || g_strv_contains((const char *[]){"z", "utc", "gmt", NULL}, text);
}

/* Returns `text` without its time of day. In what date(1) prints, the year follows that. */
static char *cut_time_of_day(const char *text, Clock *clock)
{
    static const char *const formats[] = {"%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p", "%I %p"};
    g_auto(GStrv) groups = match("^(.*?)(?:^|(?: at)? |(?<=[0-9])t)"
                                 "([0-9]+(?:(?::[0-9:]+)? ?[ap]m|:[0-9:]+))"
                                 " ?([-+][0-9:]+|[a-z]*)((?: [0-9]{4})?)$",
                                 text);
    for (size_t i = 0; groups && i < G_N_ELEMENTS(formats); i++) {
        Clock found = {.seconds = strstr(formats[i], "%S") ? 1 : MINUTE};
        const char *end = strptime(groups[2], formats[i], &found.time);
        if (end && !*end && read_zone(groups[3], &found)) {
            *clock = found;
            return g_strconcat(groups[1], groups[4], NULL);
        }
    }
    return g_strdup(text);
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
static bool read_date_as(const char *format, const char *text, GDate *day)
{
    struct tm date = {.tm_year = UNSET};
    const char *end = strptime(text, format, &date);
    if (!end || *end)
        return false;
    GDateMonth month = (GDateMonth)(date.tm_mon + 1);
    bool is_ahead = month > g_date_get_month(day) ||
                    (month == g_date_get_month(day) && date.tm_mday > g_date_get_day(day));
    int year = date.tm_year == UNSET ? g_date_get_year(day) - is_ahead : date.tm_year + 1900;
    if (year < 1970 || !g_date_valid_dmy((GDateDay)date.tm_mday, month, (GDateYear)year))
        return false;
    g_date_set_dmy(day, (GDateDay)date.tm_mday, month, (GDateYear)year);
    return true;
}

/* `day` starts as today. A date that can be read in two ways, such as "1/2/2027", is refused. */
static bool read_date(const char *text, GDate *day)
{
    const GDate today = *day;
    bool is_read = false;
    for (const char *const *format = date_formats; *format; format++) {
        GDate reading = today;
        if (!read_date_as(*format, text, &reading))
            continue;
        if (is_read && g_date_compare(&reading, day) != 0)
            return false;
        *day = reading;
        is_read = true;
    }
    return is_read;
}

static int64_t moment_of(const GDate *day, int days_later, const Clock *clock)
{
    struct tm moment;
    g_date_to_struct_tm(day, &moment);
    moment.tm_mday += days_later;
    moment.tm_hour = clock->time.tm_hour;
    moment.tm_min = clock->time.tm_min;
    moment.tm_sec = clock->time.tm_sec;
    return clock->has_zone ? timegm(&moment) - clock->time.tm_gmtoff : mktime(&moment);
}

static bool read_calendar(const char *text, int64_t now, Period *period)
{
    Clock clock = {0};
    g_autofree char *date = cut_time_of_day(text, &clock);
    GDate day;
    g_date_clear(&day, 1);
    g_date_set_time_t(&day, now);
    if (!read_named_day(date, &day) && !read_date(date, &day))
        return false;
    period->first = moment_of(&day, 0, &clock);
    period->last =
        (clock.seconds > 0 ? period->first + clock.seconds : moment_of(&day, 1, &clock)) - 1;
    return true;
}

/* In lower case, with single blanks, and in the words that strptime knows. */
static char *tidy(const char *text)
{
    static const char *const rewrites[][2] = {
        {"\\b(tue|thu|sep)(?:s|rs?|t)\\b", "\\1"},
        {"([ap])\\.m\\.?", "\\1m"},
        {"\\bnoon\\b", "12:00"},
        {"^([0-9]{4})([0-9]{2})([0-9]{2})$", "\\1-\\2-\\3"},
        {"(?:(?<=[0-9])(?:st|nd|rd|th)\\b|\\bof\\b|\\([a-z]+\\)|[\\s,])+", " "},
    };
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    char *words = g_ascii_strdown(valid, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(rewrites); i++) {
        g_autoptr(GRegex) regex = g_regex_new(rewrites[i][0], 0, 0, NULL);
        g_autofree char *before = words;
        words = g_regex_replace(regex, before, -1, 0, rewrites[i][1], 0, NULL);
    }
    return g_strstrip(words);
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
