/* The daemon's side of `hamsift stats --days`. */
#include "base/error.h"
#include "base/protocol.h"
#include "daemon/control/handlers.h"
#include "filter/track_record.h"

enum { CORRECTORS_MAX = 10, TRIAL_DAYS = 30 };

static json_int_t count_of(const Figures *figures, Event event, Verdict verdict)
{
    json_int_t sum = 0;
    for (Rival rival = 0; rival < RIVAL_COUNT; rival++)
        sum += figures->of[event][verdict][rival];
    return sum;
}

static json_int_t missed_spam(const Figures *figures)
{
    json_int_t sum = 0;
    for (Verdict verdict = 0; verdict < VERDICT_SPAM; verdict++)
        sum += count_of(figures, EVENT_REPORTED_SPAM, verdict);
    return sum;
}

static json_int_t flagged_ham(const Figures *figures)
{
    return count_of(figures, EVENT_REPORTED_HAM, VERDICT_SPAM);
}

static json_t *corrections_of(const Figures *figures)
{
    return json_pack("{s:I, s:I}", "to_spam", missed_spam(figures), "to_ham", flagged_ham(figures));
}

static json_t *describe(const Figures *figures)
{
    json_t *verdicts = json_object();
    json_int_t scanned = 0;
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        json_int_t count = count_of(figures, EVENT_SCANNED, verdict);
        json_object_set_new(verdicts, verdict_names[verdict], json_integer(count));
        scanned += count;
    }
    return json_pack("{s:I, s:o, s:o}", "scanned", scanned, "verdicts", verdicts, "corrections",
                     corrections_of(figures));
}

/* Mail on which hamsift had no opinion is left out. */
static json_t *describe_pairing(const Figures *figures, bool says_spam, Rival rival)
{
    static const char *const names[EVENT_COUNT] = {"messages", "reported_ham", "reported_spam"};
    json_t *pairing = json_object();
    for (Event event = 0; event < EVENT_COUNT; event++) {
        const int64_t(*of)[RIVAL_COUNT] = figures->of[event];
        json_object_set_new(pairing, names[event],
                            json_integer(says_spam
                                             ? of[VERDICT_SPAM][rival]
                                             : of[VERDICT_HAM][rival] + of[VERDICT_UNSURE][rival]));
    }
    return pairing;
}

static json_int_t number_at(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

static json_t *describe_trial(const Period *period)
{
    json_t *ours = describe_pairing(&period->total, true, RIVAL_HAM);
    json_t *theirs = describe_pairing(&period->total, false, RIVAL_SPAM);
    return json_pack("{s:i, s:o, s:o, s:o, s:o, s:{s:I, s:I}}", "days", period->day_count, //
                     "both", describe_pairing(&period->total, true, RIVAL_SPAM),           //
                     "neither", describe_pairing(&period->total, false, RIVAL_HAM),        //
                     "only_hamsift", ours, "only_other", theirs, "borne_out",              //
                     "hamsift",
                     number_at(ours, "reported_spam") + number_at(theirs, "reported_ham"), //
                     "other", number_at(ours, "reported_ham") + number_at(theirs, "reported_spam"));
}

static bool had_trial(const Figures *figures)
{
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (count_of(figures, EVENT_SCANNED, verdict) >
            figures->of[EVENT_SCANNED][verdict][RIVAL_NONE])
            return true;
    return false;
}

static json_int_t corrections_by(GHashTable *users, const char *name)
{
    const Figures *figures = g_hash_table_lookup(users, name);
    return missed_spam(figures) + flagged_ham(figures);
}

static int by_falling_corrections(const void *a, const void *b, void *users)
{
    json_int_t x = corrections_by(users, a);
    json_int_t y = corrections_by(users, b);
    return x == y ? strcmp(a, b) : (x < y) - (x > y);
}

static json_t *list_correctors(GHashTable *users)
{
    g_autoptr(GList) names =
        g_list_sort_with_data(g_hash_table_get_keys(users), by_falling_corrections, users);
    json_t *list = json_array();
    for (const GList *name = names;
         name && corrections_by(users, name->data) > 0 && json_array_size(list) < CORRECTORS_MAX;
         name = name->next)
        json_array_append_new(list,
                              json_pack("{s:s, s:o}", "user", name->data, "corrections",
                                        corrections_of(g_hash_table_lookup(users, name->data))));
    return list;
}

static json_t *list_days(const Period *period)
{
    g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);
    json_t *list = json_array();
    for (int i = 0; i < period->day_count; i++) {
        g_autoptr(GDateTime) day = g_date_time_add_days(epoch, period->first_day + i);
        g_autofree char *date = g_date_time_format(day, "%F");
        json_t *line = json_pack("{s:s}", "date", date);
        json_object_update_new(line, describe(&period->days[i]));
        json_array_append_new(list, line);
    }
    return list;
}

json_t *serve_days(Request *request, GError **error)
{
    json_int_t days = number_at(request->fields, "days");
    if (days < 1 || days > PROTOCOL_DAYS_MAX) {
        fail(error, EX_USAGE, "\"days\" must be a number from 1 to %d", PROTOCOL_DAYS_MAX);
        return NULL;
    }
    const char *model = request->model;
    g_auto(Period) period = {0};
    if (!track_record_read(filter_track_record(request->filter), model, (int)days, &period, error))
        return NULL;
    bool shows_trial = policy_settings(request->policy)->trial || had_trial(&period.total);
    return json_pack("{s:o, s:b, s:o, s:o, s:o*, s:o*}",                           //
                     "user", model ? reply_model_name(model) : json_null(),        //
                     "everyone", !model,                                           //
                     "days", list_days(&period), "total", describe(&period.total), //
                     "correctors", model ? NULL : list_correctors(period.users),   //
                     "trial", shows_trial ? describe_trial(&period) : NULL);
}

json_t *serve_trial_so_far(Request *request, const char *model, GError **error)
{
    g_auto(Period) period = {0};
    return track_record_read(filter_track_record(request->filter), model, TRIAL_DAYS, &period,
                             error)
               ? describe_trial(&period)
               : NULL;
}
