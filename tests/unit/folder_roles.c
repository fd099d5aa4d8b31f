/* The roles of folders, by name and by special-use. */
#include "cli/mailboxes/folder_role.h"

typedef struct Case {
    const char *name;
    const char *role;
} Case;

static void check(const FolderRoles *roles, const Case *cases)
{
    for (; cases->name; cases++) {
        g_test_message("%s", cases->name);
        g_assert_cmpstr(folder_role_names[folder_role(roles, cases->name)], ==, cases->role);
    }
}

static void test_usual_names(void)
{
    static const Case cases[] = {
        {"INBOX", "inbox"},
        {"Archive", "filed"},
        {"INBOX.Work", "filed"},
        {"R&D", "filed"},
        {"Presents", "filed"},
        {"\xff", "filed"},
        {"", "filed"},
        {"Junk", "junk"},
        {".Junk", "junk"},
        {"INBOX.Junk", "junk"},
        {".INBOX.spam", "junk"},
        {"INBOX/Junk E-mail", "junk"},
        {"[Gmail]/Spam", "junk"},
        {"Courrier ind&AOk-sirable", "junk"},
        {"&BCEEPwQwBDw-", "junk"},
        {"迷惑メール", "junk"},
        {"Bin", "trash"},
        {"PAPIERKORB", "trash"},
        {"Gelöschte Elemente", "trash"},
        {"Gelo\xcc\x88schte Elemente", "trash"},
        {"INBOX.Gel&APY-schte Elemente", "trash"},
        {"Trash.Work.2024", "trash"},
        {"Trash/Junk", "trash"},
        {"sent-mail", "sent"},
        {"Archive/2024/Sent", "sent"},
        {"Entw&APw-rfe", "drafts"},
        {"Junk.Checked", "unclear"},
        {"Lists/Spam", "unclear"},
        {"Not spam", "unclear"},
        {"Spam 2024", "unclear"},
        {"Quarantäne", "unclear"},
        {"Papierkorb 2024", "unclear"},
        {"Gelöschte Nachrichten", "unclear"},
        {"Messages supprimés", "unclear"},
        {"Старый спам", "unclear"},
        {"Recently Deleted", "unclear"},
        {".EXPUNGED.INBOX", "unclear"},
        {"Cabin", "filed"},
        {"Koszty", "filed"},
        {"[Gmail]/All Mail", "unclear"},
        {NULL, NULL},
    };
    check(NULL, cases);
}

static void test_special_use(void)
{
    g_autoptr(FolderRoles) roles = folder_roles_new("Post/");
    folder_roles_declare(roles, "Mist", "\\Junk");
    folder_roles_declare(roles, "Post/Weg damit", "\\Noinferiors \\TRASH");
    folder_roles_declare(roles, "Alt/R&APw-ckblick", "\\Sent");
    folder_roles_declare(roles, "Bin", "\\Archive");
    folder_roles_declare(roles, "Alles", "\\All");
    static const Case cases[] = {
        {"INBOX", "inbox"},
        {"Post/Mist", "junk"},
        {"INBOX.Mist", "junk"},
        {"Post/Spam", "junk"},
        {"Post/Mist/Alt", "unclear"},
        {"Post/Weg damit/2024", "trash"},
        {"Post/Alt/Rückblick", "sent"},
        {"Post/Alt", "filed"},
        {"Post/Bin", "filed"},
        {"Post/Alles", "unclear"},
        {NULL, NULL},
    };
    check(roles, cases);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/folder_roles/usual_names", test_usual_names);
    g_test_add_func("/folder_roles/special_use", test_special_use);
    return g_test_run();
}
