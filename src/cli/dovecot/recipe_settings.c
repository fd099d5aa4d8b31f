#include "cli/dovecot/recipe_settings.h"

#include "base/error.h"
#include "cli/dovecot/hooks.h"
#include "cli/mailboxes/folder_role.h"

static const struct {
    const char *name;
    const char *plugin;
} protocols[] = {{"lmtp", "sieve"}, {"lda", "sieve"}, {"imap", "imap_sieve"}};

static const char *const sieve_plugins[] = {"sieve_imapsieve", "sieve_extprograms", NULL};
static const char *const program_folder_names[] = {"sieve_filter_bin_dir", "sieve_pipe_bin_dir"};

/* The Sieve settings for one protocol, or the global ones, as they are being written. */
typedef struct Scope {
    const Doveconf *site;
    const char *folder;
    GPtrArray *program_folders;
    GString *text;
} Scope;

static const char *site_value(const Scope *scope, const char *name)
{
    g_autofree char *path = g_strconcat(doveconf_is_2_3(scope->site) ? "plugin\t" : "", name, NULL);
    return doveconf_get(scope->site, path);
}

static void set(const Scope *scope, const char *name, const char *value)
{
    g_autofree char *written = strpbrk(value, "\"#$<") ? hook_quote(value) : g_strdup(value);
    g_string_append_printf(scope->text, "%s%s = %s\n", doveconf_is_2_3(scope->site) ? "  " : "",
                           name, written);
}

static bool site_lists(const Scope *scope, const char *name, const char *item)
{
    g_autofree char *as_section = g_strconcat(name, "\t", item, NULL);
    g_autofree char *pattern = g_strdup_printf("(^|[\\s,+])\\Q%s\\E($|[\\s,])", item);
    return g_str_equal(site_value(scope, as_section), "yes") ||
           g_regex_match_simple(pattern, site_value(scope, name), G_REGEX_RAW, 0);
}

/* Adds those of `items` to the list `name` that neither it nor `unless_in` holds. Dovecot 2.3
 * cannot add to a list, so there the site's items are repeated. */
static void extend(const Scope *scope, const char *name, const char *const *items, const char *sign,
                   const char *unless_in)
{
    bool is_2_3 = doveconf_is_2_3(scope->site);
    g_autoptr(GString) list = g_string_new(is_2_3 ? site_value(scope, name) : "");
    for (; *items; items++) {
        if (site_lists(scope, name, *items) || site_lists(scope, unless_in, *items))
            continue;
        if (is_2_3)
            g_string_append_printf(list, " %s%s", sign, *items);
        else
            g_string_append_printf(list, "  %s = yes\n", *items);
    }
    if (is_2_3)
        set(scope, name, g_strchug(list->str));
    else
        g_string_append_printf(scope->text, "%s {\n%s}\n", name, list->str);
}

/* Sieve runs programs from one folder only, so the hook joins the site's programs if it has any. */
static bool choose_program_folder(const Scope *scope, const char *name, GError **error)
{
    const char *own = site_value(scope, name);
    if (*own && (*own != '/' || strchr(own, '%')))
        return fail(error, EX_CONFIG, "%s is %s, but hamsift needs one folder for all users", name,
                    own);
    g_autofree char *chosen = *own ? g_strdup(own) : g_build_filename(scope->folder, "bin", NULL);
    set(scope, name, chosen);
    if (!g_ptr_array_find_with_equal_func(scope->program_folders, chosen, g_str_equal, NULL))
        g_ptr_array_add(scope->program_folders, g_steal_pointer(&chosen));
    return true;
}

/* Dovecot 2.3 numbers its scripts: sieve_before, sieve_before2 and so on. */
static char *numbered(const char *name, int number)
{
    return number == 1 ? g_strdup(name) : g_strdup_printf("%s%d", name, number);
}

static int count_site_scripts(const Scope *scope, const char *name)
{
    for (int count = 0;; count++) {
        g_autofree char *next = numbered(name, count + 1);
        if (!*site_value(scope, next))
            return count;
    }
}

static int count_site_imap_rules(const Scope *scope)
{
    for (int count = 0;; count++) {
        g_autofree char *next = g_strdup_printf("imapsieve_mailbox%d_name", count + 1);
        if (!*site_value(scope, next))
            return count;
    }
}

static void add_scripts_2_3(const Scope *scope)
{
    g_string_append_printf(scope->text, "  sieve_before = %s/" SCORE_SCRIPT "\n", scope->folder);
    for (int i = 1, count = count_site_scripts(scope, "sieve_before"); i <= count; i++) {
        g_autofree char *was = numbered("sieve_before", i);
        g_autofree char *becomes = numbered("sieve_before", i + 1);
        set(scope, becomes, site_value(scope, was));
    }
    g_autofree char *after = numbered("sieve_after", count_site_scripts(scope, "sieve_after") + 1);
    int rule = count_site_imap_rules(scope) + 1;
    g_string_append_printf(scope->text,
                           "  %s = %s/" FILE_SCRIPT "\n"
                           "  imapsieve_mailbox%d_name = *\n"
                           "  imapsieve_mailbox%d_causes = COPY APPEND\n"
                           "  imapsieve_mailbox%d_before = file:%s/" MOVED_SCRIPT "\n",
                           after, scope->folder, rule, rule, rule, scope->folder);
}

static void add_scripts_2_4(GString *text, const char *folder)
{
    g_string_append_printf(text,
                           "sieve_script hamsift-score {\n"
                           "  type = before\n"
                           "  precedence = 1\n"
                           "  path = %s/" SCORE_SCRIPT "\n"
                           "}\n"
                           "sieve_script hamsift-moved {\n"
                           "  type = before\n"
                           "  cause = copy append\n"
                           "  path = %s/" MOVED_SCRIPT "\n"
                           "}\n",
                           folder, folder);
}

/* A protocol's scripts run after the global ones, and this must be the last. */
static void add_filing_2_4(GString *text, const char *protocol, const char *folder)
{
    g_string_append_printf(text,
                           "protocol %s {\n"
                           "  sieve_script hamsift-file {\n"
                           "    type = after\n"
                           "    path = %s/" FILE_SCRIPT "\n"
                           "  }\n"
                           "}\n",
                           protocol, folder);
}

static char *sieve_settings(const Doveconf *site, const char *folder, RecipeSettings *settings,
                            GError **error)
{
    g_autoptr(GString) text = g_string_new(doveconf_is_2_3(site) ? "plugin {\n" : "");
    Scope scope = {site, folder, settings->program_folders, text};
    extend(&scope, "sieve_plugins", sieve_plugins, "", "sieve_plugins");
    /* Making an extension global would take it away from users who have it. */
    extend(&scope, "sieve_global_extensions", hook_extensions, "+", "sieve_extensions");
    for (size_t i = 0; i < G_N_ELEMENTS(program_folder_names); i++)
        if (!choose_program_folder(&scope, program_folder_names[i], error))
            return NULL;
    if (doveconf_is_2_3(site)) {
        add_scripts_2_3(&scope);
        g_string_append(text, "}\n");
    }
    return g_strdup(text->str);
}

/* By special-use before by name, and one that every user has before one that some may have. */
static const char *choose_junk(const DoveconfNamespace *namespace)
{
    const char *best = "Junk";
    int best_rank = 0;
    for (guint i = 0; i < namespace->folders->len; i++) {
        const DoveconfFolder *folder = &g_array_index(namespace->folders, DoveconfFolder, i);
        bool is_declared = strcasestr(folder->special_use, "\\Junk");
        if (!is_declared &&
            (*folder->special_use || folder_role(NULL, folder->name) != FOLDER_JUNK))
            continue;
        /* Dovecot's sample settings declare "Junk", so any other name is the site's choice. */
        int rank =
            1 + 4 * folder->is_automatic + 2 * is_declared + !g_str_equal(folder->name, "Junk");
        if (rank > best_rank) {
            best = folder->name;
            best_rank = rank;
        }
    }
    return best;
}

static void add_junk(RecipeSettings *settings, const DoveconfNamespace *namespace)
{
    settings->junk = choose_junk(namespace);
    g_autofree char *name = hook_quote(settings->junk);
    g_string_append_printf(settings->text,
                           "namespace %s {\n"
                           "  inbox = yes\n"
                           "  mailbox %s {\n"
                           "    auto = subscribe\n"
                           "    special_use = \\Junk\n"
                           "  }\n"
                           "}\n",
                           namespace->name, name);
}

bool recipe_settings_make(const char *site_file, const DoveconfNamespace *namespace,
                          const char *folder, RecipeSettings *settings, GError **error)
{
    settings->program_folders = g_ptr_array_new_with_free_func(g_free);
    settings->text = g_string_new("# Written by `hamsift setup dovecot` to fit the other settings. "
                                  "Run it again when they change.\n");
    g_autoptr(Doveconf) site = doveconf_load(site_file, NULL, error);
    g_autofree char *global = site ? sieve_settings(site, folder, settings, error) : NULL;
    if (!global)
        return false;
    add_junk(settings, namespace);
    g_string_append(settings->text, global);
    if (!doveconf_is_2_3(site))
        add_scripts_2_4(settings->text, folder);
    for (size_t i = 0; i < G_N_ELEMENTS(protocols); i++) {
        g_autoptr(Doveconf) its = doveconf_load(site_file, protocols[i].name, error);
        g_autofree char *own = its ? sieve_settings(its, folder, settings, error) : NULL;
        if (!own)
            return false;
        g_string_append_printf(
            settings->text,
            doveconf_is_2_3(site) ? "protocol %s {\n  mail_plugins = $mail_plugins %s\n%s}\n"
                                  : "protocol %s {\n  mail_plugins {\n    %s = yes\n  }\n%s}\n",
            protocols[i].name, protocols[i].plugin, g_str_equal(own, global) ? "" : own);
        if (!doveconf_is_2_3(site) && g_str_equal(protocols[i].plugin, "sieve"))
            add_filing_2_4(settings->text, protocols[i].name, folder);
    }
    return true;
}

void recipe_settings_clear(RecipeSettings *settings)
{
    if (settings->text)
        g_string_free(settings->text, TRUE);
    g_clear_pointer(&settings->program_folders, g_ptr_array_unref);
}
