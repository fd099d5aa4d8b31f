#include "model/writing/write_ration.h"

#include "base/error.h"
#include "base/model_name.h"

#define REFILL_TIME (6 * G_TIME_SPAN_HOUR)

struct WriteRation {
    GHashTable *whole_at; /* for each model, when it will have its whole ration back */
};

WriteRation *write_ration_new(void)
{
    WriteRation *ration = g_new(WriteRation, 1);
    ration->whole_at = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return ration;
}

void write_ration_free(WriteRation *ration)
{
    g_hash_table_unref(ration->whole_at);
    g_free(ration);
}

bool write_ration_admit(WriteRation *ration, const char *model, int megabytes, GError **error)
{
    int64_t *whole_at = g_hash_table_lookup(ration->whole_at, model);
    if (!whole_at)
        g_hash_table_insert(ration->whole_at, g_strdup(model), whole_at = g_new0(int64_t, 1));
    int64_t wait = *whole_at - REFILL_TIME - g_get_monotonic_time();
    return wait < 0 || fail(error, EX_TEMPFAIL,
                            "the reports of %s have used up their %d MB of writes "
                            "(bayes.max_user_writes_mb); try again in %d min",
                            model_title(model), megabytes, (int)(wait / G_TIME_SPAN_MINUTE) + 1);
}

void write_ration_charge(WriteRation *ration, const char *model, int megabytes, int64_t bytes)
{
    int64_t *whole_at = g_hash_table_lookup(ration->whole_at, model);
    double share = (double)bytes / (1024.0 * 1024 * MAX(megabytes, 1));
    if (whole_at)
        *whole_at = MAX(*whole_at, g_get_monotonic_time()) + (int64_t)(share * REFILL_TIME);
}

static gboolean is_whole(void *model G_GNUC_UNUSED, void *whole_at, void *now)
{
    return *(const int64_t *)whole_at < *(const int64_t *)now;
}

void write_ration_tidy(WriteRation *ration)
{
    int64_t now = g_get_monotonic_time();
    g_hash_table_foreach_remove(ration->whole_at, is_whole, &now);
}
