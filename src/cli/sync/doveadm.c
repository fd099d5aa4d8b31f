#include "cli/sync/doveadm.h"

#include "base/error.h"
#include "cli/child.h"
#include "cli/mailboxes/doveconf.h"
#include "cli/mailboxes/dovecot_tools.h"

enum {
    GUID_DIGITS = 32,
    /* doveadm reads folder by folder, so it is asked for this many messages at a time. */
    LETTERS_PER_ROUND = 500,
};

FolderRoles *doveadm_folder_roles(GError **error)
{
    const char *file = doveconf_main_file();
    if (!file)
        return folder_roles_new(NULL);
    g_autoptr(Doveconf) doveconf = doveconf_load(file, "imap", error);
    if (!doveconf)
        return NULL;
    g_auto(DoveconfNamespace) namespace = doveconf_namespace(doveconf);
    FolderRoles *roles = folder_roles_new(namespace.prefix);
    for (guint i = 0; i < namespace.folders->len; i++) {
        const DoveconfFolder *folder = &g_array_index(namespace.folders, DoveconfFolder, i);
        folder_roles_declare(roles, folder->name, folder->special_use);
    }
    return roles;
}

GPtrArray *doveadm_users(GError **error)
{
    Child *doveadm = child_start((const char *[]){"doveadm", "user", "*", NULL}, error);
    if (!doveadm)
        return NULL;
    g_autoptr(GPtrArray) users = g_ptr_array_new_with_free_func(g_free);
    for (Span line; child_read_until(doveadm, "\n", &line);)
        g_ptr_array_add(users, g_strdup(line.bytes));
    if (child_finish(doveadm, error))
        return g_steal_pointer(&users);
    g_prefix_error(error, "Dovecot cannot list its users, so name one with -u: ");
    return NULL;
}

static bool is_pattern(const char *user)
{
    return strpbrk(user, "*?") != NULL;
}

char *doveadm_own_name(const char *typed)
{
    typed += *typed == '\\';
    if (is_pattern(typed))
        return g_strdup(typed);
    /* This prints a name only if it differs. */
    g_autofree char *changed =
        tool_partial_output((const char *[]){"doveadm", "user", "-f", "user", "--", typed, NULL});
    return g_strdup(*g_strchomp(changed) ? changed : typed);
}

/* Takes `error`, which may be NULL. */
static void finish(DoveadmUser *user, Child *doveadm, GError *error, const LetterVisitor *visitor)
{
    if (doveadm) {
        user->has_hung = child_hangs(doveadm);
        child_finish(doveadm, &error);
    }
    if (error)
        visitor->problem(visitor->context, error);
    g_clear_error(&error);
}

/* When doveadm cannot fetch a field it leaves that out, and the later values slip into the wrong
 * columns. So a row is taken to start at each GUID, wherever that stands. */
enum { COLUMN_GUID, COLUMN_UID, COLUMN_FOLDER, COLUMN_FLAGS, COLUMN_ARRIVED, COLUMN_COUNT };
#define COLUMNS "mailbox-guid uid mailbox flags date.received.unixtime"

typedef struct Rows {
    const FolderRoles *roles;
    Listing *listing;
    GHashTable *folders; /* from a GUID and a name to their Folder */
    GPtrArray *values;
} Rows;

/* A virtual folder has one GUID, but each of its rows names the folder that the message lies in. */
static Folder *folder_of(Rows *rows, const char *guid, const char *name)
{
    g_autofree char *key = g_strconcat(guid, name, NULL);
    Folder *folder = g_hash_table_lookup(rows->folders, key);
    if (!folder) {
        folder = listing_add_folder(rows->listing, name, guid, folder_role(rows->roles, name));
        g_hash_table_insert(rows->folders, g_steal_pointer(&key), folder);
    }
    return folder;
}

static void take_row(Rows *rows, char **values)
{
    Folder *folder = folder_of(rows, values[COLUMN_GUID], values[COLUMN_FOLDER]);
    if (!g_ascii_string_to_unsigned(values[COLUMN_UID], 10, 1, G_MAXUINT32, NULL, NULL))
        return;
    unsigned flags = 0;
    for (Span rest = span_of(values[COLUMN_FLAGS]); rest.size > 0;)
        flags |= listing_flag_of(span_cut(&rest, ' '));
    /* A folder whose index is lost numbers its messages anew. */
    g_autofree char *identity = g_strjoin(" ", values[COLUMN_UID], values[COLUMN_ARRIVED], NULL);
    listing_add(rows->listing, folder, values[COLUMN_UID], identity,
                g_ascii_strtoll(values[COLUMN_ARRIVED], NULL, 10), flags);
}

static void take_value(Rows *rows, Span value)
{
    GPtrArray *values = rows->values;
    bool is_guid =
        value.size == GUID_DIGITS && strspn(value.bytes, "0123456789abcdef") == value.size;
    if (is_guid && values->len != COLUMN_FOLDER && values->len != COLUMN_FLAGS)
        g_ptr_array_set_size(values, 0);
    if (is_guid || values->len > 0)
        g_ptr_array_add(values, g_strndup(value.bytes, value.size));
    if (values->len == COLUMN_COUNT) {
        take_row(rows, (char **)values->pdata);
        g_ptr_array_set_size(values, 0);
    }
}

void doveadm_list(DoveadmUser *user, const FolderRoles *roles, Listing *listing,
                  const LetterVisitor *visitor)
{
    GError *error = NULL;
    Child *doveadm = NULL;
    if (is_pattern(user->name))
        fail(&error, EX_NOUSER, "doveadm would take a name with * or ? for many users");
    else
        doveadm = child_start((const char *[]){"doveadm", "-f", "tab", "fetch", "-u", user->name,
                                               COLUMNS, "undraft", NULL},
                              &error);
    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Rows rows = {roles, listing, folders, values};
    for (Span line; doveadm && child_read_until(doveadm, "\n", &line);)
        for (size_t start = 0, size; start <= line.size; start += size + 1) {
            size = span_index(span_skip(line, start), '\t');
            take_value(&rows, (Span){line.bytes + start, size});
        }
    /* For a mailbox whose folders it cannot even list, doveadm exits 0. */
    if (doveadm && g_hash_table_size(folders) == 0)
        child_fail_on(doveadm, "Error: ");
    finish(user, doveadm, error, visitor);
}

/* Reads one record, "uid: N\ntext:\nBYTESmailbox-guid: GUID\n". doveadm does not quote the bytes,
 * but no sender knows the GUID that ends them. A message that doveadm could not read has "text: "
 * and the GUID, and then gives no `bytes`. */
static bool read_record(Child *doveadm, const char *guid, char **uid, Span *bytes)
{
    static const char opening[] = "text:\n";
    static const char closing[] = "mailbox-guid: ";
    Span piece;
    if (!child_read_until(doveadm, "uid: ", &piece) || !child_read_until(doveadm, "\n", &piece))
        return false;
    *uid = g_strdup(piece.bytes);
    *bytes = (Span){NULL, 0};
    if (child_read_until(doveadm, guid, &piece) && span_starts(piece, opening) &&
        span_ends(piece, closing))
        *bytes = span_between(piece.bytes + strlen(opening), span_end(piece) - strlen(closing));
    return true;
}

static Child *start_fetch(const char *user, const Folder *folder, GHashTable *wanted,
                          GError **error)
{
    g_autofree char **uids = (char **)g_hash_table_get_keys_as_array(wanted, NULL);
    g_autofree char *set = g_strjoinv(",", uids);
    return child_start((const char *[]){"doveadm", "-f", "pager", "fetch", "-u", user,
                                        "uid text mailbox-guid", "mailbox-guid", folder->locator,
                                        "uid", set, NULL},
                       error);
}

/* `wanted` maps UIDs to Letters. Returns false if the visitor ended the reading. */
static bool read_folder(DoveadmUser *user, const Folder *folder, GHashTable *wanted,
                        const LetterVisitor *visitor)
{
    bool goes_on = true;
    /* An unreadable message puts the output out of step, so the rest is asked for anew. */
    bool is_cut_short = true;
    while (is_cut_short && !user->has_hung && g_hash_table_size(wanted) > 0) {
        GError *error = NULL;
        Child *doveadm = start_fetch(user->name, folder, wanted, &error);
        is_cut_short = false;
        while (doveadm && goes_on && !is_cut_short) {
            g_autofree char *uid = NULL;
            Span bytes;
            void *letter;
            if (!read_record(doveadm, folder->locator, &uid, &bytes) ||
                !g_hash_table_steal_extended(wanted, uid, NULL, &letter))
                break;
            is_cut_short = !bytes.bytes;
            goes_on = is_cut_short || visitor->message(visitor->context, letter, bytes);
        }
        finish(user, doveadm, error, visitor);
    }
    return goes_on;
}

/* Reads those of `letters` that lie in the first one's folder, and sets each of them to NULL. */
static bool read_same_folder(DoveadmUser *user, const Letter **letters, size_t count,
                             const LetterVisitor *visitor)
{
    const Folder *folder = letters[0]->folder;
    g_autoptr(GHashTable) wanted = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < count; i++) {
        if (letters[i] && letters[i]->folder == folder) {
            g_hash_table_insert(wanted, letters[i]->locator, (void *)letters[i]);
            letters[i] = NULL;
        }
    }
    return read_folder(user, folder, wanted, visitor);
}

void doveadm_read(DoveadmUser *user, const GPtrArray *letters, const LetterVisitor *visitor)
{
    g_autofree const Letter **left = g_memdup2(letters->pdata, letters->len * sizeof(void *));
    for (size_t i = 0; i < letters->len; i++) {
        size_t count = MIN(letters->len - i, LETTERS_PER_ROUND - i % LETTERS_PER_ROUND);
        if (left[i] && !read_same_folder(user, left + i, count, visitor))
            return;
    }
}
