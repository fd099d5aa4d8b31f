/* Times as people type them. */
#include "cli/helpdesk/local_time.h"

#include <time.h>

/* Tuesday 10 March 2026, 14:30 in New York, two days after the clocks went forward. */
enum { NOW = 1773167400 };

static char *show(int64_t seconds)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(seconds);
    return g_date_time_format(time, "%y%m%d %T");
}

static void test_forms(void)
{
    static const char *const tuesday = "260303 00:00:00 260303 23:59:59";
    static const char *const cases[][2] = {
        {"2026-03-03", tuesday},
        {"2026/3/3", tuesday},
        {"3.3.2026", tuesday},
        {"3 Mar", tuesday},
        {" MARCH 3rd,  2026\r", tuesday},
        {"03-Mar-2026", tuesday},
        {"Tue, 3 Mar 2026", tuesday},
        {"3rd of March", tuesday},
        {"20260303", tuesday},
        {"3.3.", tuesday},
        {"3/3/2026", tuesday},
        {"last tues", tuesday},
        {"27/2/2026", "260227 00:00:00 260227 23:59:59"},
        {"2/27/2026", "260227 00:00:00 260227 23:59:59"},
        {"Sept 3, 9 a.m.", "250903 09:00:00 250903 09:00:59"},
        {"yesterday noon", "260309 12:00:00 260309 12:00:59"},
        {"Tue, 3 Mar 2026 19:40:41 +0100 (CET)", "260303 13:40:41 260303 13:40:41"},
        {"Tue Mar  3 13:40:41 EST 2026", "260303 13:40:41 260303 13:40:41"},
        {"Tue Mar  3 13:40:41 2026", "260303 13:40:41 260303 13:40:41"},
        {"2026-03-03 18:40 UTC", "260303 13:40:00 260303 13:40:59"},
        {"Last Tuesday", tuesday},
        {"tuesday", "260310 00:00:00 260310 23:59:59"},
        {"today", "260310 00:00:00 260310 23:59:59"},
        {"yesterday", "260309 00:00:00 260309 23:59:59"},
        {"sun", "260308 00:00:00 260308 23:59:59"},
        {"11 March", "250311 00:00:00 250311 23:59:59"},
        {"1st August", "250801 00:00:00 250801 23:59:59"},
        {"9:05", "260310 09:05:00 260310 09:05:59"},
        {"yesterday at 5pm", "260309 17:00:00 260309 17:00:59"},
        {"last fri 12:30 AM", "260306 00:30:00 260306 00:30:59"},
        {"Mar  3 13:40:41", "260303 13:40:41 260303 13:40:41"},
        {"2026-03-03T13:40", "260303 13:40:00 260303 13:40:59"},
        {"2026-03-03T13:40:41Z", "260303 08:40:41 260303 08:40:41"},
        {"now", "260310 14:30:00 260310 14:30:00"},
        {"an hour ago", "260310 13:30:00 260310 13:30:00"},
        {"90 min", "260310 13:00:00 260310 13:00:00"},
        {"2d", "260308 14:30:00 260308 14:30:00"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Period period;
        g_autoptr(GError) error = NULL;
        local_time_parse(cases[i][0], NOW, &period, &error);
        g_assert_no_error(error);
        g_autofree char *first = show(period.first);
        g_autofree char *last = show(period.last);
        g_autofree char *found = g_strdup_printf("%s: %s %s", cases[i][0], first, last);
        g_autofree char *expected = g_strdup_printf("%s: %s", cases[i][0], cases[i][1]);
        g_assert_cmpstr(found, ==, expected);
    }
}

static void test_refusals(void)
{
    static const char *const cases[] = {"",       " ",     "3/4/2026", "3/4/26",       "2026-02-30",
                                        "3.3.26", "25:00", "tomorrow", "2 months ago", "3",
                                        "2026",   "march", "last",     "9:05 PST",     "\xff"};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        if (local_time_parse(cases[i], NOW, &(Period){0}, NULL))
            g_test_fail_printf("\"%s\" was accepted", cases[i]);
}

int main(int argc, char **argv)
{
    g_assert_true(g_setenv("TZ", "EST5EDT,M3.2.0,M11.1.0", TRUE));
    tzset();
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/local_times/forms", test_forms);
    g_test_add_func("/local_times/refusals", test_refusals);
    return g_test_run();
}
