#include "cli/sync/listing.h"

#include "base/report.h"

/* Each kind has a limit of its own, so that a flood of one cannot crowd out another. */
typedef enum Kind {
    KIND_READ,
    KIND_UNREAD,
    KIND_JUNK,
    KIND_TRASH,
    KIND_SENT,
    KIND_DELETED,
    KIND_COUNT
} Kind;

static const guint newest_kept[KIND_COUNT] = {
    [KIND_READ] = 2000,  [KIND_UNREAD] = 2000, [KIND_JUNK] = 2000,
    [KIND_TRASH] = 1000, [KIND_SENT] = 1000,   [KIND_DELETED] = 1000,
};

struct Listing {
    int64_t now;
    GPtrArray *folders;
    GPtrArray *kinds[KIND_COUNT]; /* of Letter */
    GPtrArray *letters;           /* borrowed from `kinds` */
};

static void folder_free(void *data)
{
    Folder *folder = data;
    g_free(folder->name);
    g_free(folder->locator);
    g_free(folder);
}

static void letter_free(void *letter)
{
    g_free(((Letter *)letter)->locator);
    g_free(letter);
}

Listing *listing_new(void)
{
    Listing *listing = g_new(Listing, 1);
    *listing = (Listing){g_get_real_time() / G_USEC_PER_SEC,
                         g_ptr_array_new_with_free_func(folder_free), .letters = g_ptr_array_new()};
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        listing->kinds[kind] = g_ptr_array_new_with_free_func(letter_free);
    return listing;
}

void listing_free(Listing *listing)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++)
        g_ptr_array_unref(listing->kinds[kind]);
    g_ptr_array_unref(listing->letters);
    g_ptr_array_unref(listing->folders);
    g_free(listing);
}

Folder *listing_add_folder(Listing *listing, const char *name, const char *locator, FolderRole role)
{
    Folder *folder = g_new(Folder, 1);
    *folder = (Folder){folder_name_decode(name), g_strdup(locator), .role = role};
    g_ptr_array_add(listing->folders, folder);
    return folder;
}

/* The key settles ties, so that each run keeps the same messages. */
static int oldest_first(const void *left, const void *right)
{
    const Letter *a = *(const Letter *const *)left;
    const Letter *b = *(const Letter *const *)right;
    if (a->arrived != b->arrived)
        return a->arrived < b->arrived ? -1 : 1;
    return (a->sighting.key > b->sighting.key) - (a->sighting.key < b->sighting.key);
}

static void keep_newest(Listing *listing, Kind kind)
{
    GPtrArray *letters = listing->kinds[kind];
    if (letters->len <= newest_kept[kind])
        return;
    g_ptr_array_sort(letters, oldest_first);
    g_ptr_array_remove_range(letters, 0, letters->len - newest_kept[kind]);
}

/* KIND_COUNT for mail that teaches nothing. */
static Kind kind_of(FolderRole role, unsigned flags)
{
    if (flags & SIGHTING_DELETED)
        return role == FOLDER_INBOX || role == FOLDER_FILED ? KIND_DELETED : KIND_COUNT;
    switch (role) {
    case FOLDER_INBOX:
    case FOLDER_FILED:
        return flags & ~SIGHTING_CALLED_JUNK ? KIND_READ : KIND_UNREAD;
    case FOLDER_JUNK:
        return KIND_JUNK;
    case FOLDER_TRASH:
        return KIND_TRASH;
    case FOLDER_SENT:
        return KIND_SENT;
    default:
        return KIND_COUNT;
    }
}

void listing_add(Listing *listing, Folder *folder, const char *locator, const char *identity,
                 int64_t arrived, unsigned flags)
{
    folder->messages += !(flags & SIGHTING_DELETED);
    Kind kind = kind_of(folder->role, flags);
    if (kind == KIND_COUNT)
        return;
    /* The role is part of the key: when a folder gets another, its mail is looked at again. */
    g_autofree char *whole =
        g_strjoin("\n", folder_role_names[folder->role], folder->locator, identity, NULL);
    Digest digest = digest_of_text(whole);
    int64_t age = listing->now - CLAMP(arrived, 0, listing->now);
    Letter *letter = g_new(Letter, 1);
    *letter = (Letter){folder,
                       g_strdup(locator),
                       arrived,
                       {.age = (uint32_t)age, .role = folder->role, .flags = (uint16_t)flags}};
    memcpy(&letter->sighting.key, digest.bytes, sizeof letter->sighting.key);
    g_ptr_array_add(listing->kinds[kind], letter);
    if (listing->kinds[kind]->len == 2 * newest_kept[kind])
        keep_newest(listing, kind);
}

static int by_role_and_name(const void *left, const void *right)
{
    const Folder *a = *(const Folder *const *)left;
    const Folder *b = *(const Folder *const *)right;
    return a->role != b->role ? (int)a->role - (int)b->role : strcmp(a->name, b->name);
}

const GPtrArray *listing_folders(Listing *listing)
{
    g_ptr_array_sort(listing->folders, by_role_and_name);
    return listing->folders;
}

const GPtrArray *listing_letters(Listing *listing)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        keep_newest(listing, kind);
        g_ptr_array_extend(listing->letters, listing->kinds[kind], NULL, NULL);
    }
    g_ptr_array_sort(listing->letters, oldest_first);
    return listing->letters;
}

unsigned listing_flag_of(Span keyword)
{
    if (span_is(keyword, "\\seen"))
        return SIGHTING_READ;
    if (span_is(keyword, "\\answered"))
        return SIGHTING_ANSWERED;
    if (span_is(keyword, "\\flagged"))
        return SIGHTING_FLAGGED;
    if (span_is(keyword, "\\deleted"))
        return SIGHTING_DELETED;
    return span_is(keyword, "junk") || span_is(keyword, "$junk") ? SIGHTING_CALLED_JUNK : 0;
}
