#include "daemon/control/handlers.h"
#include "daemon/log.h"
#include "model/model_info.h"
#include "model/replica.h"

#include <inttypes.h>

static void announce(GString *text, const char *name, const char *type, const char *help)
{
    g_string_append_printf(text, "# HELP hamsift_%s %s\n# TYPE hamsift_%s %s\n", name, help, name,
                           type);
}

static void add_value(GString *text, const char *name, const char *type, const char *help,
                      uint64_t value)
{
    announce(text, name, type, help);
    g_string_append_printf(text, "hamsift_%s %" PRIu64 "\n", name, value);
}

static void add_counters(GString *text, const char *name, const char *help, const char *label,
                         const char *const *label_values, const uint64_t *values, size_t count)
{
    announce(text, name, "counter", help);
    for (size_t i = 0; i < count; i++)
        g_string_append_printf(text, "hamsift_%s{%s=\"%s\"} %" PRIu64 "\n", name, label,
                               label_values[i], values[i]);
}

static void add_latency(GString *text, const Counters *counters)
{
    uint64_t messages = 0;
    for (size_t i = 0; i < VERDICT_COUNT; i++)
        messages += counters->verdicts[i];
    announce(text, "scan_seconds", "histogram", "Time from the end of a message to its verdict.");
    for (size_t i = 0; i < LATENCY_BUCKETS; i++)
        g_string_append_printf(text, "hamsift_scan_seconds_bucket{le=\"%g\"} %" PRIu64 "\n",
                               (double)latency_bounds[i] / G_USEC_PER_SEC, counters->latencies[i]);
    g_string_append_printf(text,
                           "hamsift_scan_seconds_bucket{le=\"+Inf\"} %" PRIu64 "\n"
                           "hamsift_scan_seconds_sum %.6f\n"
                           "hamsift_scan_seconds_count %" PRIu64 "\n",
                           messages, (double)counters->latency_sum / G_USEC_PER_SEC, messages);
}

/* A database that cannot be read is a figure to report, not a reason to report nothing. */
static void add_database(GString *text, Models *models)
{
    g_autoptr(GArray) list = model_info_list(models, NULL);
    bool is_up = list != NULL;
    add_value(text, "database_up", "gauge", "Whether the database can be read.", is_up);
    add_value(text, "database_bytes", "gauge", "Size of the database with its log.",
              (uint64_t)models_disk_usage(models).bytes);
    if (!is_up)
        return;
    add_value(text, "models", "gauge", "Models that have reports.", list->len);
    add_value(text, "last_report_timestamp_seconds", "gauge", "When the last report was made.",
              (uint64_t)(model_info_last_report(list) / G_USEC_PER_SEC));
}

static void add_cluster(GString *text, Filter *filter)
{
    ClusterStatus status = metrics_read_cluster(filter_metrics(filter));
    add_value(text, "cluster_up", "gauge", "Whether this host is connected to PostgreSQL.",
              status.is_connected);
    add_value(text, "cluster_lag_seconds", "gauge", "How long it has not been in step.",
              (uint64_t)cluster_lag_seconds(&status));
    add_value(text, "cluster_behind", "gauge", "Changes to fetch, at most.",
              (uint64_t)status.behind);
    int64_t backlog = replica_backlog(filter_models(filter), NULL);
    if (backlog >= 0)
        add_value(text, "cluster_backlog", "gauge", "Changes to publish.", (uint64_t)backlog);
}

json_t *serve_prometheus(Request *request, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GString) text = g_string_new("");
    Counters counters = metrics_read(filter_metrics(request->filter));
    CacheUsage cache = models_cache_usage(filter_models(request->filter));
    add_counters(text, "verdicts_total", "Messages scanned by the milter.", "verdict",
                 verdict_names, counters.verdicts, VERDICT_COUNT);
    add_counters(text, "reports_total", "Reports answered.", "result", outcome_names,
                 counters.outcomes, OUTCOME_COUNT);
    add_counters(text, "errors_total", "Failed scans, failed requests and refused connections.",
                 "kind", fault_names, counters.faults, FAULT_COUNT);
    add_value(text, "log_dropped_total", "counter", "Log lines that could not be written.",
              log_dropped_lines());
    add_latency(text, &counters);
    add_value(text, "cache_hits_total", "counter", "Models read from memory alone.", cache.hits);
    add_value(text, "cache_misses_total", "counter", "Models read from the database.",
              cache.misses);
    add_value(text, "cache_bytes", "gauge", "Size of the cached counts.", cache.bytes);
    add_database(text, filter_models(request->filter));
    if (policy_settings(request->policy)->postgresql)
        add_cluster(text, request->filter);
    return json_pack("{s:s}", "text", text->str);
}
