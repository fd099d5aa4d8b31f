#include "filter/sync/sync_plan.h"

#include "model/model_info.h"
#include "model/sync_memory.h"

#include <stdlib.h>

/* All that is known of the copies of one message. */
typedef struct Copies {
    const Report *report;
    unsigned roles;
    bool was_in_junk;
} Copies;

static guint hash_digest(const void *digest)
{
    guint hash;
    memcpy(&hash, digest, sizeof hash);
    return hash;
}

static gboolean is_same_digest(const void *a, const void *b)
{
    return digest_equal(a, b);
}

static int compare_key(const void *key, const void *note)
{
    int64_t a = *(const int64_t *)key;
    int64_t b = ((const SyncNote *)note)->key;
    return (a > b) - (a < b);
}

static const SyncNote *find_note(const GArray *notes, const Sighting *sighting)
{
    return notes->len == 0
               ? NULL
               : bsearch(&sighting->key, notes->data, notes->len, sizeof(SyncNote), compare_key);
}

/* From the digest of each note to its Copies. */
static GHashTable *group_copies(const SyncMemory *memory, const SyncListing *listing)
{
    GHashTable *table = g_hash_table_new_full(hash_digest, is_same_digest, NULL, g_free);
    for (guint i = 0; i < memory->notes->len; i++) {
        SyncNote *note = &g_array_index(memory->notes, SyncNote, i);
        Copies *copies = g_hash_table_lookup(table, &note->digest);
        if (!copies)
            g_hash_table_insert(table, &note->digest, copies = g_new0(Copies, 1));
        copies->was_in_junk |= note->role == FOLDER_JUNK;
        /* A folder that could not be listed may hold a copy of any message. */
        copies->roles = listing->is_partial ? 1U << FOLDER_UNCLEAR : 0;
    }
    for (guint i = 0; i < memory->reports->len; i++) {
        const Report *report = &g_array_index(memory->reports, Report, i);
        Copies *copies = g_hash_table_lookup(table, &report->digest);
        if (copies)
            copies->report = report;
    }
    for (size_t i = 0; i < listing->count; i++) {
        const Sighting *sighting = &listing->sightings[i];
        const SyncNote *note = find_note(memory->notes, sighting);
        if (note && !(sighting->flags & SIGHTING_DELETED))
            ((Copies *)g_hash_table_lookup(table, &note->digest))->roles |=
                1U << MIN(sighting->role, FOLDER_UNCLEAR);
    }
    return table;
}

static Situation reason_to_open(Circumstances message, const SyncNote *note, GHashTable *table)
{
    bool is_deleted = message.sighting.flags & SIGHTING_DELETED;
    if (!note)
        return is_deleted ? SITUATION_NONE : sync_policy_situation(&message);
    const Copies *copies = g_hash_table_lookup(table, &note->digest);
    /* The mark counts as a move to Trash, unless it is what a client left behind in a move. */
    if (is_deleted && (!copies->report || copies->roles != 0))
        return SITUATION_NONE;
    message.was_opened = true;
    message.is_settled = note->situation == SITUATION_SETTLED;
    message.report = copies->report;
    message.roles = is_deleted ? 1U << FOLDER_TRASH : copies->roles;
    if (note->role == FOLDER_JUNK) /* see find_twins */
        message.roles |= 1U << FOLDER_JUNK;
    message.was_in_junk = copies->was_in_junk;
    Situation situation = sync_policy_situation(&message);
    /* A report can be contradicted in the same way twice. Correcting it ends that situation. */
    bool is_contradicted = copies->report && sync_policy_rules(situation).corrects;
    return (int)situation != note->situation || is_contradicted ? situation : SITUATION_NONE;
}

/* The keys of the notes to delete: all whose messages are gone, once room is needed. */
static GArray *find_stale(const GArray *notes, const SyncListing *listing)
{
    GArray *keys = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autofree bool *is_listed = g_new0(bool, notes->len + 1);
    size_t needed = notes->len;
    for (size_t i = 0; i < listing->count; i++) {
        const SyncNote *note = find_note(notes, &listing->sightings[i]);
        if (note)
            is_listed[note - &g_array_index(notes, SyncNote, 0)] = true;
        else
            needed++;
    }
    for (guint i = 0; i < notes->len && needed > SIGHTINGS_MAX; i++)
        if (!is_listed[i])
            g_array_append_val(keys, g_array_index(notes, SyncNote, i).key);
    return keys;
}

/* The notes of kept messages that have a copy in Junk, changed to say so. When that copy expires,
 * the one that stays has not been moved out of Junk. */
static GArray *find_twins(const GArray *notes, const SyncListing *listing, GHashTable *table)
{
    GArray *twins = g_array_new(FALSE, FALSE, sizeof(SyncNote));
    for (size_t i = 0; i < listing->count; i++) {
        const SyncNote *note = find_note(notes, &listing->sightings[i]);
        if (!note || (note->role != FOLDER_INBOX && note->role != FOLDER_FILED))
            continue;
        const Copies *copies = g_hash_table_lookup(table, &note->digest);
        SyncNote twin = {note->key, note->digest, FOLDER_JUNK, note->situation};
        if (copies->roles & 1U << FOLDER_JUNK)
            g_array_append_val(twins, twin);
    }
    return twins;
}

bool sync_plan(Models *models, const SyncListing *listing, Situation *situations, GError **error)
{
    g_auto(SyncMemory) memory = {0};
    g_auto(ModelInfo) info = {0};
    if (!sync_memory_read(models, listing->model, &memory, error) ||
        !model_info_read(models, listing->model, &info, error))
        return false;
    Circumstances message = {
        .own_ham = info.totals.messages[LABEL_HAM] + listing->assumed[LABEL_HAM],
        .is_trained = info.needs[LABEL_HAM] <= listing->assumed[LABEL_HAM] &&
                      info.needs[LABEL_SPAM] <= listing->assumed[LABEL_SPAM],
    };
    g_autoptr(GHashTable) table = group_copies(&memory, listing);
    for (size_t i = 0; i < listing->count; i++) {
        message.sighting = listing->sightings[i];
        situations[i] = reason_to_open(message, find_note(memory.notes, &message.sighting), table);
    }
    g_autoptr(GArray) stale = find_stale(memory.notes, listing);
    g_autoptr(GArray) twins = find_twins(memory.notes, listing, table);
    return listing->is_dry_run ||
           sync_memory_tidy(models, listing->model, stale, twins, listing->is_rationed, error);
}
