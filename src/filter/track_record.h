/* How well the filter has worked, day by day: its verdicts, what users then reported, and in a
 * trial what the other filter said. Any thread; counting never waits for a write. */
#pragma once

#include "filter/scan.h"
#include "model/learning.h"

typedef struct TrackRecord TrackRecord;

TrackRecord *track_record_start(Models *models);

/* Saves the counts. No other thread may be in a call. */
void track_record_stop(TrackRecord *record);

typedef enum Stage { STAGE_MILTER, STAGE_DELIVERY } Stage;

/* Counts the verdict that `scan` has just given for `model`, or under the site if that user has no
 * model. A verdict at delivery takes the place of the milter's on the same message. */
void track_record_count_scan(TrackRecord *record, Stage stage, Scan *scan, const char *model,
                             Verdict verdict);

/* Counts feedback that is done, if it is someone's word on a verdict. `before` is what its model
 * said of the message until then. */
void track_record_count_report(TrackRecord *record, const Policy *policy, const Feedback *feedback,
                               Verdict before);

/* For a model that is being erased. */
void track_record_forget(TrackRecord *record, const char *model);

/* These numbers are stored, as are those of Verdict. */
typedef enum Event { EVENT_SCANNED, EVENT_REPORTED_HAM, EVENT_REPORTED_SPAM, EVENT_COUNT } Event;

/* What the other filter said. */
typedef enum Rival { RIVAL_NONE /* no trial */, RIVAL_HAM, RIVAL_SPAM, RIVAL_COUNT } Rival;

typedef struct Figures {
    int64_t of[EVENT_COUNT][VERDICT_COUNT][RIVAL_COUNT];
} Figures;

typedef struct Period {
    int first_day; /* counted from 1970 */
    int day_count;
    Figures *days;
    Figures total;
    GHashTable *users; /* from a name to its total Figures, for those who reported something */
} Period;

void period_clear(Period *period);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Period, period_clear)

/* Reads the last `day_count` days, today included, of `model` or, with NULL, of everyone. */
bool track_record_read(TrackRecord *record, const char *model, int day_count, Period *period,
                       GError **error);
