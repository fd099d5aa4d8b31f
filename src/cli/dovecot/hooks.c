#include "cli/dovecot/hooks.h"

#include "cli/mailboxes/folder_role.h"

#define NOTICE "# Written by `hamsift setup dovecot`, which overwrites any change.\n"

/* In a trial, X-Spam-Flag and X-Spam-Status are another filter's, and nothing may follow from them.
 * Those filters write more than this into the status. */
#define IS_OUR_SPAM                                                                                \
    "allof (header :matches \"X-Hamsift\" \"spam;*\",\n"                                           \
    "          header :matches \"X-Spam-Status\" \"Yes, score=?.??\? required=?.??\?\")"

const char *const hook_extensions[] = {"special-use", "vnd.dovecot.filter", "vnd.dovecot.pipe",
                                       NULL};

char *hook_quote(const char *text)
{
    GString *quoted = g_string_new(text);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\\\"", 0);
    return g_string_free(g_string_append_c(g_string_prepend_c(quoted, '"'), '"'), FALSE);
}

char *hook_program(const char *hamsift, const char *socket)
{
    g_autofree char *quoted_hamsift = g_shell_quote(hamsift);
    g_autofree char *quoted_socket = g_shell_quote(socket);
    return g_strdup_printf(
        "#!/bin/sh\n" NOTICE "hamsift=%s\n"
        "socket=%s\n"
        "\n"
        "# Without hamsift, mail passes unchanged.\n"
        "[ -x \"$hamsift\" ] || exec /bin/cat\n"
        "\n"
        "# Dovecot sets USER, so no script can name another. The backslash rules out aliases.\n"
        "case $1 in\n"
        "filter | moved) exec \"$hamsift\" -s \"$socket\" -u \"\\\\$USER\" -- \"$@\" ;;\n"
        "no-reply) printf 'X-Auto-Response-Suppress: OOF\\r\\n' && exec /bin/cat ;;\n"
        "esac\n"
        "exit 64\n",
        quoted_hamsift, quoted_socket);
}

char *hook_score_script(void)
{
    return g_strdup(NOTICE
                    "require \"vnd.dovecot.filter\";\n"
                    "\n"
                    "# Replaces the headers that all recipients shared with this one's own.\n"
                    "filter \"" HOOK_PROGRAM "\" [\"filter\"];\n"
                    "\n"
                    "# The user's own rules run next, and a vacation rule must not answer spam.\n"
                    "# It would overlook a field from addheader.\n"
                    "if " IS_OUR_SPAM " {\n"
                    "    filter \"" HOOK_PROGRAM "\" [\"no-reply\"];\n"
                    "}\n");
}

static char *quote_folder(const DoveconfNamespace *namespace, const char *name)
{
    g_autofree char *full_name = g_strconcat(namespace->prefix, name, NULL);
    return hook_quote(full_name);
}

char *hook_file_script(const DoveconfNamespace *namespace, const char *junk)
{
    g_autofree char *folder = quote_folder(namespace, junk);
    return g_strdup_printf(NOTICE "require [\"fileinto\", \"mailbox\"];\n"
                                  "\n"
                                  "# Runs unless a rule has filed the message already.\n"
                                  "if " IS_OUR_SPAM " {\n"
                                  "    fileinto :create %s;\n"
                                  "}\n",
                           folder);
}

static void add_item(GString *list, const char *start, const char *rest)
{
    g_autofree char *item = g_strconcat(start, rest, NULL);
    g_autofree char *quoted = hook_quote(item);
    g_string_append_printf(list, "%s\n        %s", list->len > 0 ? "," : "", quoted);
}

char *hook_moved_script(const DoveconfNamespace *namespace, const char *junk)
{
    g_autoptr(GString) facts = g_string_new("");
    g_autoptr(GString) junk_names = g_string_new("");
    add_item(facts, "prefix=", namespace->prefix);
    add_item(junk_names, "", junk);
    for (guint i = 0; i < namespace->folders->len; i++) {
        const DoveconfFolder *folder = &g_array_index(namespace->folders, DoveconfFolder, i);
        g_autofree char *use = g_strconcat(folder->special_use, "=", NULL);
        if (*folder->special_use)
            add_item(facts, use, folder->name);
        if (strcasestr(use, "\\Junk"))
            add_item(junk_names, "", folder->name);
    }
    add_item(facts, "\\Junk=", junk);
    g_auto(GStrv) usual = folder_role_usual_names(FOLDER_JUNK);
    for (char **name = usual; *name; name++)
        add_item(junk_names, "", *name);
    return g_strdup_printf(
        NOTICE
        "require [\"copy\", \"environment\", \"imapsieve\", \"special-use\", \"variables\",\n"
        "         \"vnd.dovecot.imapsieve\", \"vnd.dovecot.pipe\"];\n"
        "\n"
        "if environment :matches \"imap.mailbox\" \"*\" { set \"to\" \"${1}\"; }\n"
        "if environment :is \"imap.cause\" \"COPY\" {\n"
        "    if environment :matches \"vnd.dovecot.mailbox-from\" \"*\" { set \"from\" \"${1}\"; "
        "}\n"
        "} elsif allof (exists \"X-Hamsift\", not header :is \"X-Spam-Flag\" \"YES\") {\n"
        "    # Some clients move a message by uploading it. This one was delivered as good mail.\n"
        "    set \"from\" \"INBOX\";\n"
        "} else {\n"
        "    stop;\n"
        "}\n"
        "\n"
        "# Also knows a Trash folder that was declared later, or for this user alone.\n"
        "if specialuse_exists \"${to}\" \"\\\\Trash\" { stop; }\n"
        "\n"
        "# hamsift decides what the move means. This only spares it the moves far from Junk.\n"
        "if string :contains [\"${from}\", \"${to}\"] [%s] {\n"
        "    pipe :copy \"" HOOK_PROGRAM "\" [\"moved\", \"${from}\", \"${to}\",%s];\n"
        "}\n",
        junk_names->str, facts->str);
}
