#include "cluster/shared_ledger.h"

#include "base/error.h"
#include "base/model_name.h"
#include "cluster/shared_schema.h"
#include "users/address.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>

#define SILENCE "'" G_STRINGIFY(POSTGRES_SILENCE_SECONDS) "s'"

/* The time-outs make the server give up on a host that is gone. There is none for a statement: the
 * reset of a huge model can take longer than the host waits, and the host's next try then finds it
 * published. */
static const char session_settings[] =
    "SET default_transaction_isolation = 'read committed';"
    "SET lock_timeout = " SILENCE "; SET tcp_user_timeout = " SILENCE ";"
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5;"
    /* A plan made while a table was empty would go on scanning it as it grows. */
    "SET enable_seqscan = off; SET jit = off;"
    "SET hamsift.is_host = on; LISTEN hamsift";

/* `copies` is the value of SHARED_COPIES. */
static bool check_copies(int64_t copies, GError **error)
{
    return copies == 1 ||
           fail(error, EX_TEMPFAIL, "%s",
                copies > 1 ? "a dump was loaded on top of the shared tables. Drop the database and "
                             "create it empty, and the hosts will fill it"
                           : "the shared tables are incomplete, as they are during a restore");
}

bool shared_establish(Postgres *postgres, GError **error)
{
    if (!postgres_script(postgres, session_settings, error) ||
        !postgres_script(postgres, shared_schema, error))
        return false;
    g_autoptr(PGresult) result =
        postgres_query(postgres, "SELECT max(version), " SHARED_COPIES " FROM hamsift_cluster",
                       NULL, 0, NULL, error);
    if (!result)
        return false;
    int64_t version = postgres_number(result, 0, 0);
    if (version <= SHARED_VERSION && !check_copies(postgres_number(result, 0, 1), error))
        return false;
    return version == SHARED_VERSION ||
           fail(error, EX_TEMPFAIL,
                "the shared tables have version %" PRId64 " and this release needs %d, so they "
                "are left untouched",
                version, SHARED_VERSION);
}

void news_clear(News *news)
{
    g_clear_pointer(&news->changes, g_array_unref);
}

/* One statement, so that the changes and the state are of the same moment. */
static const char read_news[] =
    "SELECT c.id, c.era, c.head, c.horizon,"
    "  CASE c.era WHEN $1 THEN c.head ELSE (SELECT head FROM hamsift_eras WHERE id = $1) END,"
    "  (SELECT joined FROM hamsift_members WHERE id = $2), " SHARED_COPIES ", l.* "
    "FROM hamsift_cluster c LEFT JOIN ("
    "  SELECT number, origin, model_key, digest, reported, model, label, tokenizer, payload,"
    "    source, reporter, giver"
    "  FROM hamsift_ledger WHERE number > $3 ORDER BY number LIMIT $4) l ON true "
    "ORDER BY l.number";

enum { CLUSTER, ERA, HEAD, HORIZON, ERA_HEAD, JOINED, COPIES, NUMBER };
enum { ORIGIN = NUMBER + 1, MODEL_KEY, DIGEST, REPORTED, MODEL, LABEL, TOKENIZER, PAYLOAD };
enum { SOURCE = PAYLOAD + 1, REPORTER, GIVER };

/* What is added to the kind of a fact to make its label. */
enum { FACT_LABELS = LABEL_COUNT - 1 };

static bool decode_digest(const PGresult *result, int row, int column, Digest *digest)
{
    if (PQgetlength(result, row, column) != sizeof *digest)
        return false;
    memcpy(digest, PQgetvalue(result, row, column), sizeof *digest);
    return true;
}

static bool decode_model(const PGresult *result, int row, Change *change)
{
    change->model = g_strdup(PQgetvalue(result, row, MODEL));
    g_autofree char *normal = address_normalise(change->model);
    Digest key = digest_of_text(change->model);
    return (normal || is_site_model(change->model)) &&
           memcmp(&key, &change->model_key, sizeof key) == 0;
}

static bool decode_report(const PGresult *result, int row, Change *change)
{
    int64_t label = postgres_number(result, row, LABEL);
    int64_t tokenizer = postgres_number(result, row, TOKENIZER);
    change->report.label = label == LABEL_SPAM ? LABEL_SPAM : LABEL_HAM;
    change->report.tokenizer = (int)tokenizer;
    if (!report_set_reporter(&change->report, PQgetvalue(result, row, REPORTER)) ||
        !(PQgetisnull(result, row, GIVER) ||
          decode_digest(result, row, GIVER, &change->report.giver)))
        return false;
    change->tokens =
        tokens_unpack(PQgetvalue(result, row, PAYLOAD), (size_t)PQgetlength(result, row, PAYLOAD));
    return change->report.label == label && change->report.tokenizer == tokenizer &&
           change->tokens && !PQgetisnull(result, row, PAYLOAD);
}

static bool decode_fact(const PGresult *result, int row, Change *change)
{
    int64_t kind = postgres_number(result, row, LABEL) - FACT_LABELS;
    change->fact = (Fact){
        change->report.digest, (FactKind)MIN(kind, FACT_KINDS), change->report.reported,
        PQgetisnull(result, row, PAYLOAD) ? NULL : g_strdup(PQgetvalue(result, row, PAYLOAD))};
    return fact_is_valid(&change->fact);
}

static bool decode(const PGresult *result, int row, Change *change)
{
    bool is_erasure = PQgetisnull(result, row, LABEL);
    int64_t source = postgres_number(result, row, SOURCE);
    bool is_reset = is_erasure && PQgetlength(result, row, DIGEST) == 0;
    *change = (Change){
        .kind = is_reset     ? CHANGE_RESET
                : is_erasure ? CHANGE_FORGET
                             : CHANGE_REPORT,
        .origin = postgres_number(result, row, ORIGIN),
        .number = postgres_number(result, row, NUMBER),
        .report.reported = postgres_number(result, row, REPORTED),
    };
    if (source < 0 || source >= SOURCE_COUNT || change->report.reported < 0 ||
        !decode_digest(result, row, MODEL_KEY, &change->model_key) ||
        !(is_reset || decode_digest(result, row, DIGEST, &change->report.digest)))
        return false;
    change->report.source = (Source)source;
    bool is_fact = postgres_number(result, row, LABEL) >= LABEL_COUNT;
    return is_erasure || (decode_model(result, row, change) &&
                          (is_fact ? decode_fact : decode_report)(result, row, change));
}

bool shared_read(Postgres *postgres, const Membership *host, int max_changes, News *news,
                 GError **error)
{
    const int64_t values[] = {host->era, host->database, host->position, max_changes};
    g_autoptr(PGresult) result =
        postgres_query(postgres, read_news, values, G_N_ELEMENTS(values), NULL, error);
    if (!result || !check_copies(PQntuples(result) ? postgres_number(result, 0, COPIES) : 0, error))
        return false;
    int count = PQgetisnull(result, 0, NUMBER) ? 0 : PQntuples(result);
    *news = (News){
        .cluster = postgres_number(result, 0, CLUSTER),
        .era = postgres_number(result, 0, ERA),
        .head = postgres_number(result, 0, HEAD),
        .horizon = postgres_number(result, 0, HORIZON),
        .era_head = postgres_number(result, 0, ERA_HEAD),
        .joined = postgres_number(result, 0, JOINED),
        .changes = changes_new(),
        .position = host->position,
    };
    for (int row = 0; row < count; row++) {
        g_array_set_size(news->changes, news->changes->len + 1);
        Change *change = &g_array_index(news->changes, Change, news->changes->len - 1);
        bool is_valid = decode(result, row, change);
        news->position = change->number;
        if (is_valid)
            continue;
        g_warning("cluster: row number %" PRId64 " of hamsift_ledger is damaged, and is left out",
                  change->number);
        g_array_set_size(news->changes, news->changes->len - 1);
    }
    if (count < max_changes)
        news->position = news->head;
    return true;
}

static json_t *base64(const void *bytes, size_t size)
{
    g_autofree char *text = g_base64_encode(bytes, size);
    return json_string_nocheck(text);
}

/* NULL for no text. */
static json_t *base64_of_text(const char *text)
{
    return text && *text ? base64(text, strlen(text)) : NULL;
}

static json_t *encode_fact(const Fact *fact)
{
    return json_pack("{s:i, s:o*}", "label", fact->kind + FACT_LABELS, "tokens",
                     base64_of_text(fact->text));
}

static json_t *encode_report(const Report *report, const Tokens *tokens)
{
    return json_pack(
        "{s:i, s:i, s:o, s:o*, s:o*}", "label", report->label, "tokenizer", report->tokenizer,
        "tokens", base64(tokens->hashes, tokens_packed_size(tokens)), "reporter",
        base64_of_text(report->reporter), "giver",
        digest_is_zero(&report->giver) ? NULL : base64(&report->giver, sizeof(Digest)));
}

static json_t *encode(const Change *change)
{
    static const char *const kinds[] = {
        [CHANGE_VOID] = "void",
        [CHANGE_REPORT] = "report",
        [CHANGE_FORGET] = "forget",
        [CHANGE_RESET] = "reset",
        [CHANGE_OFFER] = "offer",
        [CHANGE_CHECK] = "check",
        [CHANGE_RETRACT] = "retract",
        [CHANGE_REPLACE] = "replace",
        [CHANGE_FORGET_UNSEEN] = "unseen",
        [CHANGE_OLD_FORGET] = "old",
        [CHANGE_OLD_RESET] = "old",
    };
    const Report *report = &change->report;
    json_t *object =
        json_pack("{s:s, s:I, s:I, s:o, s:o, s:I, s:i, s:I}", "kind", kinds[change->kind], "origin",
                  (json_int_t)change->origin, "number", (json_int_t)change->number, "key",
                  base64(&change->model_key, sizeof(Digest)), "digest",
                  base64(&report->digest, change_digest_size(change)), "reported",
                  (json_int_t)report->reported, "source", report->source, "erased",
                  (json_int_t)change->erased);
    if (change_carries_content(change)) {
        json_object_set_new(object, "model", base64(change->model, strlen(change->model)));
        json_object_update_new(object, change->tokens ? encode_report(report, change->tokens)
                                                      : encode_fact(&change->fact));
    }
    return object;
}

/* A single statement: PostgreSQL takes the lock only once it has all of it, and then commits
 * without this host, which therefore cannot hold up the others by being slow or cut off. */
bool shared_publish(Postgres *postgres, const Membership *host, bool starts_era,
                    const GArray *changes, Answer *answers, GError **error)
{
    json_t *array = json_array();
    for (guint i = 0; i < changes->len; i++)
        json_array_append_new(array, encode(&g_array_index(changes, Change, i)));
    g_autofree char *text = json_dumps(array, JSON_COMPACT);
    json_decref(array);
    const int64_t values[] = {host->cluster, starts_era};
    g_autoptr(PGresult) absent =
        postgres_query(postgres, "SELECT * FROM hamsift_publish($1, $2, $3)", values,
                       G_N_ELEMENTS(values), text, error);
    if (!absent)
        return false;
    int row = 0;
    for (guint i = 0; i < changes->len; i++) {
        bool is_absent = row < PQntuples(absent) && postgres_number(absent, row, 0) ==
                                                        g_array_index(changes, Change, i).number;
        answers[i] = (Answer){is_absent, is_absent ? postgres_number(absent, row++, 1) : -1};
    }
    return true;
}

bool shared_take_over(Postgres *postgres, const Membership *host, GError **error)
{
    const int64_t values[] = {host->cluster, host->head, host->horizon};
    g_autoptr(PGresult) result = postgres_query(
        postgres, "UPDATE hamsift_cluster SET id = $1, head = $2, horizon = $3 WHERE head = 0",
        values, G_N_ELEMENTS(values), NULL, error);
    return result != NULL;
}

bool shared_enlist(Postgres *postgres, const Membership *host, int64_t time, GError **error)
{
    const int64_t values[] = {host->database, time};
    g_autoptr(PGresult) result = postgres_query(
        postgres, "INSERT INTO hamsift_members VALUES ($1, $2) ON CONFLICT DO NOTHING", values,
        G_N_ELEMENTS(values), NULL, error);
    return result != NULL;
}

bool shared_prune(Postgres *postgres, GError **error)
{
    return postgres_script(postgres, "SELECT hamsift_prune()", error);
}
