/* `hamsift stats --days`: how well the filter has worked. */
#include "base/error.h"
#include "base/protocol.h"
#include "cli/client.h"
#include "cli/output.h"

enum { MAIL_BAR = 14, CORRECTION_BAR = 6 };

static json_int_t verdicts_of(const json_t *figures, const char *verdict)
{
    return integer_of(json_object_get(figures, "verdicts"), verdict);
}

static json_int_t corrections_of(const json_t *figures, const char *way)
{
    return integer_of(json_object_get(figures, "corrections"), way);
}

static json_int_t all_corrections(const json_t *figures)
{
    return corrections_of(figures, "to_spam") + corrections_of(figures, "to_ham");
}

/* Fills the bar with `mark` up to the place for `count`. A count above 0 always shows. */
static void extend_bar(GString *bar, char mark, json_int_t count, json_int_t most, int width)
{
    while ((json_int_t)bar->len * MAX(most, width) < count * width)
        g_string_append_c(bar, mark);
}

static void say_row(const char *title, const json_t *figures, const char *mail_bar,
                    const char *correction_bar)
{
    g_autofree char *row = g_strdup_printf(
        "%-10s %6lld %6lld %6lld %5lld %-*s %7lld %6lld %s", title, verdicts_of(figures, "spam"),
        verdicts_of(figures, "unsure"), verdicts_of(figures, "ham"),
        verdicts_of(figures, "untrained") + verdicts_of(figures, "unscanned"), MAIL_BAR, mail_bar,
        corrections_of(figures, "to_spam"), corrections_of(figures, "to_ham"), correction_bar);
    say("%s", g_strchomp(row));
}

static void say_days(const json_t *days)
{
    json_int_t most_mail = 0;
    json_int_t most_corrections = 0;
    for (size_t i = 0; i < json_array_size(days); i++) {
        most_mail = MAX(most_mail, integer_of(json_array_get(days, i), "scanned"));
        most_corrections = MAX(most_corrections, all_corrections(json_array_get(days, i)));
    }
    say("%-10s %-*s  %s", "", 26 + MAIL_BAR, "  verdicts", "corrected");
    say("%-10s %6s %6s %6s %5s %-*s %7s %6s", "date", "spam", "unsure", "ham", "none", MAIL_BAR, "",
        "to spam", "to ham");
    for (size_t i = 0; i < json_array_size(days); i++) {
        const json_t *day = json_array_get(days, i);
        g_autoptr(GString) mail = g_string_new("");
        g_autoptr(GString) corrections = g_string_new("");
        extend_bar(mail, '#', verdicts_of(day, "spam"), most_mail, MAIL_BAR);
        extend_bar(mail, '.', integer_of(day, "scanned"), most_mail, MAIL_BAR);
        extend_bar(corrections, '#', corrections_of(day, "to_spam"), most_corrections,
                   CORRECTION_BAR);
        extend_bar(corrections, '.', all_corrections(day), most_corrections, CORRECTION_BAR);
        say_row(text_of(day, "date"), day, mail->str, corrections->str);
    }
}

static void say_total(const json_t *total)
{
    json_int_t scanned = integer_of(total, "scanned");
    json_int_t corrections = all_corrections(total);
    say_row("total", total, "", "");
    say("%lld message%s, %lld correction%s. In the charts, # is spam and . is the rest.", scanned,
        plural(scanned), corrections, plural(corrections));
}

static void say_correctors(const json_t *users)
{
    if (json_array_size(users) > 0) {
        say("%s", "");
        say("Who corrects most");
    }
    for (size_t i = 0; i < json_array_size(users); i++) {
        const json_t *user = json_array_get(users, i);
        say("%6lld to spam %6lld to ham  %s", corrections_of(user, "to_spam"),
            corrections_of(user, "to_ham"), text_of(user, "user"));
    }
}

void say_trial(const json_t *trial)
{
    static const char *const rows[][2] = {{"both", "both filters"},
                                          {"only_hamsift", "only hamsift"},
                                          {"only_other", "only the other filter"},
                                          {"neither", "neither"}};
    json_int_t days = integer_of(trial, "days");
    say("Trial beside the other filter, in the last %lld day%s", days, plural(days));
    say("  %-21s %9s %14s %13s", "called spam by", "messages", "reported spam", "reported ham");
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const json_t *row = json_object_get(trial, rows[i][0]);
        say("  %-21s %9lld %14lld %13lld", rows[i][1], integer_of(row, "messages"),
            integer_of(row, "reported_spam"), integer_of(row, "reported_ham"));
    }
    json_int_t disputed = integer_of(json_object_get(trial, "only_hamsift"), "messages") +
                          integer_of(json_object_get(trial, "only_other"), "messages");
    json_int_t ours = integer_of(json_object_get(trial, "borne_out"), "hamsift");
    json_int_t theirs = integer_of(json_object_get(trial, "borne_out"), "other");
    say("  They disagreed on %lld. Reports bore out hamsift on %lld, and the other on %lld.",
        disputed, ours, theirs);
    if (disputed > ours + theirs)
        say("  Nobody reported the remaining %lld, so there the other may have been right.",
            disputed - ours - theirs);
}

static void say_period(const json_t *reply, json_int_t days)
{
    say("Mail of %s, in the last %lld day%s",
        flag_of(reply, "everyone") ? "everyone" : owner_of(reply), days, plural(days));
    say_days(json_object_get(reply, "days"));
    say_total(json_object_get(reply, "total"));
    say_correctors(json_object_get(reply, "correctors"));
    if (json_object_get(reply, "trial")) {
        say("%s", "");
        say_trial(json_object_get(reply, "trial"));
    }
}

int run_days(const Invocation *invocation, GError **error)
{
    gint64 days;
    if (!g_ascii_string_to_signed(invocation->days, 10, 1, PROTOCOL_DAYS_MAX, &days, NULL)) {
        fail(error, EX_USAGE,
             "--days takes a number from 1 to %d, which is how long counts are kept",
             PROTOCOL_DAYS_MAX);
        return EX_USAGE;
    }
    Call call = {.request = client_request(invocation, "days")};
    json_object_set_new(call.request, "days", json_integer(days));
    g_autoptr(json_t) reply = client_call(invocation, call, error);
    if (reply && invocation->json)
        say_json(reply);
    else if (reply)
        say_period(reply, days);
    return EX_OK;
}
