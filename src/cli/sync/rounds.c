#include "cli/sync/rounds.h"

#include "base/error.h"
#include "base/mail_shape.h"
#include "base/printable.h"
#include "cli/feed.h"
#include "cli/output.h"

enum { PLAN_SECONDS = 300 };

/* What has been asked of one Letter. */
typedef struct Asked {
    json_int_t situation; /* the daemon's reason for wanting it in this round */
    uint64_t tried;       /* a bit for each such reason so far, so that no failure is repeated */
} Asked;

typedef struct Progress {
    const Rounds *rounds;
    const GPtrArray *letters;
    GHashTable *asked; /* from a Letter to its Asked */
    GHashTable *sent;  /* from the name of a message that was sent to its Letter, if it is mail */
    size_t lessons[LESSON_COUNT];
    json_t *offer;
    Feed *feed;
} Progress;

static json_t *new_request(const Invocation *invocation, const char *command)
{
    json_t *request = client_request(invocation, command);
    json_object_set_new(request, "dry_run", json_boolean(invocation->dry_run));
    return request;
}

static json_t *ask_for_plan(const Progress *progress, GError **error)
{
    const Invocation *invocation = progress->rounds->invocation;
    const GPtrArray *letters = progress->letters;
    g_autofree Sighting *sightings = g_new(Sighting, letters->len);
    for (guint i = 0; i < letters->len; i++)
        sightings[i] = ((const Letter *)letters->pdata[i])->sighting;
    json_t *request = new_request(invocation, "sync-plan");
    json_object_set_new(request, "partial", json_boolean(progress->rounds->is_partial));
    if (invocation->dry_run)
        json_object_set_new(request, "assume",
                            json_pack("{s:I, s:I}", "ham",
                                      (json_int_t)progress->lessons[LESSON_HAM], "spam",
                                      (json_int_t)progress->lessons[LESSON_SPAM]));
    return client_call(invocation,
                       (Call){request, (const char *)sightings, letters->len * sizeof(Sighting),
                              .seconds = PLAN_SECONDS},
                       error);
}

/* The Letters of one stage of a plan, less those that were tried for the same reason before. */
static GPtrArray *choose(Progress *progress, const json_t *stage)
{
    GPtrArray *chosen = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(stage); i++) {
        const json_t *pair = json_array_get(stage, i);
        size_t index = (size_t)json_integer_value(json_array_get(pair, 0));
        json_int_t situation = json_integer_value(json_array_get(pair, 1));
        uint64_t bit = UINT64_C(1) << ((uint64_t)situation % 64);
        if (index >= progress->letters->len)
            continue;
        Letter *letter = progress->letters->pdata[index];
        Asked *asked = g_hash_table_lookup(progress->asked, letter);
        if (!asked)
            g_hash_table_insert(progress->asked, letter, asked = g_new0(Asked, 1));
        if (!(asked->tried & bit))
            g_ptr_array_add(chosen, letter);
        *asked = (Asked){situation, asked->tried | bit};
    }
    return chosen;
}

static void on_problem(void *context, const GError *error)
{
    const Rounds *rounds = ((Progress *)context)->rounds;
    rounds->problem(rounds->context, error);
}

static bool send_letter(void *context, const Letter *letter, Span bytes)
{
    Progress *progress = context;
    g_autofree char *name = g_strconcat(letter->folder->name, "/", letter->locator, NULL);
    bytes = mail_shape_skip_lead(bytes);
    const char *refusal = mail_shape_why_not_mail(bytes);
    if (refusal) {
        g_autoptr(GError) error = NULL;
        fail(&error, EX_DATAERR, "%s: %s", name, refusal);
        on_problem(progress, error);
        if (mail_shape_needs_dovecot(refusal))
            return true; /* unlearned mail fails every run, until the admin reads it another way */
        bytes.size = 0;  /* which the daemon remembers, so that it fails only this run */
    }
    const Asked *asked = g_hash_table_lookup(progress->asked, letter);
    json_object_update_new(progress->offer,
                           json_pack("{s:I, s:i, s:I}", "key", (json_int_t)letter->sighting.key,
                                     "role", letter->sighting.role, "situation", asked->situation));
    g_hash_table_insert(progress->sent, g_strdup(name), refusal ? NULL : (void *)letter);
    return feed_send(progress->feed, name, bytes.bytes, bytes.size);
}

static Lesson lesson_of(const Folder *folder, const json_t *reply)
{
    const char *result = text_of(reply, "result");
    if (folder->role == FOLDER_SENT)
        return LESSON_SENT;
    if (g_str_equal(result, "forgotten"))
        return LESSON_TAKEN_BACK;
    if (!g_str_equal(result, "learned") && !g_str_equal(result, "relabelled"))
        return LESSON_NONE;
    return g_str_equal(text_of(reply, "label"), "spam") ? LESSON_SPAM : LESSON_HAM;
}

static void on_reply(void *context, const char *name, json_t *reply)
{
    Progress *progress = context;
    const Letter *letter = g_hash_table_lookup(progress->sent, name);
    if (!letter)
        return;
    Lesson lesson = lesson_of(letter->folder, reply);
    letter->folder->lessons[lesson]++;
    progress->lessons[lesson]++;
    /* The daemon remembers nothing of a dry run, and would learn the message again. */
    if (progress->rounds->invocation->dry_run && lesson != LESSON_NONE)
        ((Asked *)g_hash_table_lookup(progress->asked, letter))->tried = UINT64_MAX;
}

/* Returns once the messages are learned and the model is refitted, as the next stage needs. */
static bool send_letters(Progress *progress, const GPtrArray *letters, const char *model,
                         GError **error)
{
    const Rounds *rounds = progress->rounds;
    progress->offer = new_request(rounds->invocation, "sync-offer");
    json_object_set_new(progress->offer, "bulk", json_boolean(letters->len > 1));
    json_object_set_new(progress->offer, "unscored", json_true());
    progress->feed = feed_new(rounds->invocation, progress->offer, on_reply, progress);
    g_autofree char *name = printable(model);
    g_autofree char *what = g_strdup_printf("of %u read for %s", letters->len, name);
    feed_describe_progress(progress->feed, what);
    rounds->read(rounds->context, letters, &(LetterVisitor){send_letter, on_problem, progress});
    GError *cause = NULL;
    int exit_code = feed_finish(progress->feed, true, &cause);
    if (!cause)
        return exit_code == EX_OK || fail(error, exit_code, "hamsiftd refused a message");
    g_propagate_error(error, cause);
    return false;
}

char *rounds_run(const Rounds *rounds, GError **error)
{
    g_autoptr(GHashTable) asked = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) sent = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Progress progress = {rounds, listing_letters(rounds->listing), asked, .sent = sent};
    for (;;) {
        g_autoptr(json_t) plan = ask_for_plan(&progress, error);
        if (!plan)
            return NULL;
        const json_t *stages = json_object_get(plan, "stages");
        bool has_sent = false;
        for (size_t i = 0; i < json_array_size(stages) && !has_sent; i++) {
            g_autoptr(GPtrArray) chosen = choose(&progress, json_array_get(stages, i));
            has_sent = chosen->len > 0;
            if (has_sent && !send_letters(&progress, chosen, owner_of(plan), error))
                return NULL;
        }
        if (!has_sent)
            return g_strdup(owner_of(plan));
    }
}
