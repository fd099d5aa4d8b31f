#include "model/export_line.h"

#include "base/channel.h"
#include "base/error.h"
#include "users/address.h"

static json_t *base64(const void *bytes, size_t size)
{
    g_autofree char *text = g_base64_encode(bytes, size);
    return json_string_nocheck(text);
}

json_t *export_line_of_report(const char *model, const Report *report, const Tokens *tokens)
{
    return json_pack(
        "{s:s?, s:o, s:s, s:I, s:s*, s:s*, s:o*, s:i, s:o}",                                     //
        "user", is_site_model(model) ? NULL : model,                                             //
        "digest", base64(&report->digest, sizeof(Digest)),                                       //
        "label", label_names[report->label],                                                     //
        "reported", (json_int_t)report->reported,                                                //
        "source", report->source == SOURCE_COMMAND ? NULL : source_names[report->source],        //
        "reporter", *report->reporter ? report->reporter : NULL,                                 //
        "giver", digest_is_zero(&report->giver) ? NULL : base64(&report->giver, sizeof(Digest)), //
        "tokenizer", report->tokenizer,                                                          //
        "tokens", base64(tokens->hashes, tokens_packed_size(tokens)));
}

json_t *export_line_of_fact(const char *model, const Fact *fact)
{
    return json_pack("{s:s?, s:o, s:s, s:I, s:s*}", "user", is_site_model(model) ? NULL : model,
                     "digest", base64(&fact->key, sizeof(Digest)), "fact",
                     fact_rules[fact->kind].name, "reported", (json_int_t)fact->time, "text",
                     fact->text);
}

/* GLib's decoder passes over anything, so the text must be what encoding the result gives. */
static guchar *decode_base64(const char *text, size_t *size)
{
    g_autofree guchar *bytes = g_base64_decode(text, size);
    g_autofree char *again = g_base64_encode(bytes, *size);
    return g_str_equal(text, again) ? g_steal_pointer(&bytes) : NULL;
}

static bool decode_model(const json_t *user, char **model, GError **error)
{
    const char *name = json_string_value(user);
    g_auto(Address) address = {0};
    if (!json_is_null(user) && !(name && address_parse(name, &address) && *address.local))
        return fail(error, EX_DATAERR,
                    "\"user\" must be a login, an address, or null for the site");
    *model = g_strdup(name ? name : SITE_MODEL);
    return true;
}

static bool decode_digest(const char *field, const char *text, Digest *digest, GError **error)
{
    size_t size;
    g_autofree guchar *bytes = decode_base64(text, &size);
    if (!bytes || size != sizeof *digest)
        return fail(error, EX_DATAERR, "\"%s\" must be 16 bytes in base64", field);
    memcpy(digest, bytes, size);
    return true;
}

/* The place of `name` in `names`, or -1. */
static int index_of(const char *const *names, const char *name)
{
    for (int i = 0; names[i]; i++)
        if (g_str_equal(names[i], name))
            return i;
    return -1;
}

static bool decode_report(json_t *line, Feedback *feedback, GError **error)
{
    Report *report = &feedback->report;
    const char *label;
    const char *tokens;
    const char *source = source_names[SOURCE_COMMAND];
    const char *reporter = "";
    const char *giver = NULL;
    json_error_t cause;
    if (json_unpack_ex(line, &cause, 0, "{s:s, s:i, s:s, s?s, s?s, s?s}", "label", &label,
                       "tokenizer", &report->tokenizer, "tokens", &tokens, "source", &source,
                       "reporter", &reporter, "giver", &giver) != 0)
        return fail(error, EX_DATAERR, "not a report: %s", cause.text);
    if (index_of(label_names, label) < 0)
        return fail(error, EX_DATAERR, "\"label\" must be \"spam\" or \"ham\"");
    if (index_of(source_names, source) < 0)
        return fail(error, EX_DATAERR, "\"source\" must be \"command\", \"move\" or \"inferred\"");
    if (!report_set_reporter(report, reporter))
        return fail(error, EX_DATAERR, "\"reporter\" is longer than %d bytes", REPORTER_MAX);
    report->label = (Label)index_of(label_names, label);
    report->source = (Source)index_of(source_names, source);
    size_t size;
    g_autofree guchar *packed = decode_base64(tokens, &size);
    if (!packed || !(feedback->tokens = tokens_unpack(packed, size)))
        return fail(error, EX_DATAERR, "\"tokens\" is damaged");
    return !giver || decode_digest("giver", giver, &report->giver, error);
}

static bool decode_fact(const json_t *line, Feedback *feedback, GError **error)
{
    Fact fact = {feedback->report.digest, FACT_NONE, feedback->report.reported,
                 g_strdup(json_string_value(json_object_get(line, "text")))};
    for (FactKind kind = FACT_NONE + 1; kind < FACT_KINDS; kind++)
        if (g_strcmp0(fact_rules[kind].name, json_string_value(json_object_get(line, "fact"))) == 0)
            fact.kind = kind;
    feedback->tokens = tokens_new(0);
    feedback->facts = facts_new();
    g_array_append_val(feedback->facts, fact);
    return fact_is_valid(&fact) || fail(error, EX_DATAERR, "\"fact\" or its \"text\" is damaged");
}

bool export_line_read(const char *line, size_t size, Feedback *feedback, GError **error)
{
    *feedback = (Feedback){.intent = INTENT_IMPORT};
    json_error_t cause;
    g_autoptr(json_t) object = json_loadb(line, size, JSON_REJECT_DUPLICATES, &cause);
    json_t *user;
    const char *digest;
    json_int_t reported;
    if (!object || json_unpack_ex(object, &cause, 0, "{s:o, s:s, s:I}", "user", &user, "digest",
                                  &digest, "reported", &reported) != 0)
        return fail(error, EX_DATAERR, "not a report: %s", cause.text);
    if (reported < 0)
        return fail(error, EX_DATAERR, "\"reported\" must not be negative");
    feedback->report.reported = reported;
    return decode_digest("digest", digest, &feedback->report.digest, error) &&
           (json_object_get(object, "fact") ? decode_fact(object, feedback, error)
                                            : decode_report(object, feedback, error)) &&
           decode_model(user, &feedback->model, error);
}
