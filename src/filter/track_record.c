#include "filter/track_record.h"

#include "base/locking.h"
#include "base/protocol.h"
#include "mime/kept_mail.h"
#include "model/day_counts.h"

enum {
    OPINIONS = VERDICT_COUNT * RIVAL_COUNT, /* a scan's counters, which come first */
    RECENT_SLOTS = 1 << 15,
};

/* What the milter has counted for one message, model and counter. A newer one may take its slot. */
typedef struct Recent {
    uint64_t key;
    int day;
    int copies;
} Recent;

struct TrackRecord {
    DayCounts *counts;
    GMutex mutex; /* guards `recent` */
    Recent recent[RECENT_SLOTS];
};

TrackRecord *track_record_start(Models *models)
{
    TrackRecord *record = g_new0(TrackRecord, 1);
    record->counts = day_counts_start(models);
    return record;
}

void track_record_stop(TrackRecord *record)
{
    day_counts_stop(record->counts);
    g_free(record);
}

static int counter_of(Event event, Verdict verdict, Rival rival)
{
    return (int)(event * OPINIONS + verdict * RIVAL_COUNT + rival);
}

static Rival rival_of(const Policy *policy, bool is_flagged)
{
    if (!policy_settings(policy)->trial)
        return RIVAL_NONE;
    return is_flagged ? RIVAL_SPAM : RIVAL_HAM;
}

static uint64_t recent_key(uint64_t message, const char *model, int counter)
{
    return message + (uint64_t)g_str_hash(model) * OPINIONS + (uint64_t)counter;
}

static void remember(TrackRecord *record, uint64_t key, int day)
{
    HOLD(&record->mutex);
    Recent *slot = &record->recent[key % RECENT_SLOTS];
    *slot = (Recent){key, day, slot->key == key && slot->day == day ? slot->copies + 1 : 1};
}

/* The counter in which the milter counted the message for `model`, or -1. With `takes_back`, that
 * count is undone. */
static int recall_for(TrackRecord *record, uint64_t message, const char *model, bool takes_back)
{
    HOLD(&record->mutex);
    for (int counter = 0; counter < OPINIONS; counter++) {
        uint64_t key = recent_key(message, model, counter);
        Recent *slot = &record->recent[key % RECENT_SLOTS];
        if (slot->key != key || slot->copies == 0)
            continue;
        if (takes_back) {
            slot->copies--;
            day_counts_add(record->counts, slot->day, model, counter, -1);
        }
        return counter;
    }
    return -1;
}

/* Mail through an alias that the milter cannot follow was counted under the site. */
static int recall(TrackRecord *record, uint64_t message, const char *model, bool takes_back)
{
    int counter = recall_for(record, message, model, takes_back);
    return counter >= 0 ? counter : recall_for(record, message, SITE_MODEL, takes_back);
}

static bool has_model(Scan *scan, const char *model)
{
    /* The test string is ruled on without a look at the model. */
    if (scan->is_gtube)
        models_look_up(scan->models, model, &scan->evidence, NULL);
    const ModelCounts *own = scan->evidence.own;
    return own && (own->has_facts || totals_reports(&own->totals) > 0);
}

void track_record_count_scan(TrackRecord *record, Stage stage, Scan *scan, const char *model,
                             Verdict verdict)
{
    if (g_str_equal(model, PROTOCOL_DOCTOR_ADDRESS))
        return;
    if (!has_model(scan, model))
        model = SITE_MODEL;
    Kept kept = mail_finish(scan->mail);
    int counter = counter_of(EVENT_SCANNED, verdict, rival_of(scan->policy, kept.is_flagged));
    int day = day_counts_today();
    day_counts_add(record->counts, day, model, counter, 1);
    if (stage == STAGE_MILTER)
        remember(record, recent_key(kept.id_hash, model, counter), day);
    else
        recall(record, kept.id_hash, model, true);
}

/* Most of what sync infers is no act of the user's. Mail that has left the folder into which it was
 * delivered, for one that is not Trash, is. */
static bool was_moved(const Feedback *feedback, Rival rival)
{
    const Arrival *arrival = &feedback->arrival;
    bool went_to_junk =
        rival == RIVAL_NONE ? arrival->verdict == VERDICT_SPAM : rival == RIVAL_SPAM;
    return arrival->has_verdict && feedback->note.role != FOLDER_TRASH &&
           went_to_junk != (feedback->report.label == LABEL_SPAM);
}

/* Sets `verdict` to the one that a report answers, unless it is the model's present one. Training
 * on an archive answers none, since hamsift never saw that mail. */
static bool find_verdict(TrackRecord *record, const Feedback *feedback, Verdict *verdict)
{
    const Arrival *arrival = &feedback->arrival;
    if (arrival->has_verdict) {
        *verdict = arrival->verdict;
        return true;
    }
    int counter = arrival->id_hash ? recall(record, arrival->id_hash, feedback->model, false) : -1;
    if (counter >= 0)
        *verdict = (Verdict)(counter / RIVAL_COUNT);
    return counter >= 0 || (!feedback->is_bulk && *verdict != VERDICT_UNTRAINED);
}

void track_record_count_report(TrackRecord *record, const Policy *policy, const Feedback *feedback,
                               Verdict before)
{
    if (feedback->intent != INTENT_REPORT || feedback->facts ||
        (feedback->outcome != OUTCOME_LEARNED && feedback->outcome != OUTCOME_RELABELLED))
        return;
    Rival rival = rival_of(policy, feedback->arrival.is_flagged);
    Verdict verdict = before;
    if ((feedback->report.source == SOURCE_INFERRED && !was_moved(feedback, rival)) ||
        !find_verdict(record, feedback, &verdict))
        return;
    Event event = feedback->report.label == LABEL_SPAM ? EVENT_REPORTED_SPAM : EVENT_REPORTED_HAM;
    day_counts_add(record->counts, day_counts_today(), feedback->model,
                   counter_of(event, verdict, rival), 1);
}

void track_record_forget(TrackRecord *record, const char *model)
{
    day_counts_forget(record->counts, model);
}

void period_clear(Period *period)
{
    g_clear_pointer(&period->days, g_free);
    g_clear_pointer(&period->users, g_hash_table_unref);
}

static void add_to(Figures *figures, int counter, int64_t count)
{
    int64_t *figure =
        &figures->of[counter / OPINIONS][counter % OPINIONS / RIVAL_COUNT][counter % RIVAL_COUNT];
    /* A count can be taken back after a reset has erased it. */
    *figure = MAX(0, *figure + count);
}

static void take_count(void *context, int day, const char *name, int counter, int64_t count)
{
    Period *period = context;
    if (counter < 0 || counter >= EVENT_COUNT * OPINIONS || count > G_MAXINT32)
        return; /* damage */
    add_to(&period->days[day - period->first_day], counter, count);
    add_to(&period->total, counter, count);
    if (counter < OPINIONS || !name || is_site_model(name))
        return;
    if (!g_hash_table_contains(period->users, name))
        g_hash_table_insert(period->users, g_strdup(name), g_new0(Figures, 1));
    add_to(g_hash_table_lookup(period->users, name), counter, count);
}

bool track_record_read(TrackRecord *record, const char *model, int day_count, Period *period,
                       GError **error)
{
    int today = day_counts_today();
    *period = (Period){today - day_count + 1, day_count, g_new0(Figures, (size_t)day_count),
                       .users = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return day_counts_visit(record->counts, model, period->first_day, today, take_count, period,
                            error);
}
