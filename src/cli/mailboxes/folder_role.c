#include "cli/mailboxes/folder_role.h"

#include "base/span.h"

const char *const folder_role_names[] = {"inbox", "filed",  "junk",   "trash",
                                         "sent",  "drafts", "unclear"};

/* Letter case, accents, spaces and punctuation do not matter. */
static const char *const usual_names[FOLDER_ROLE_COUNT] = {
    [FOLDER_JUNK] =
        "Junk|Junk E-mail|Junk Mail|Spam|Spams|Spam Mail|Spambox|Bulk Mail|Spamverdacht|"
        "Unerwünscht|Courrier indésirable|Indésirables|Pourriel|Pourriels|Correo no deseado|"
        "No deseado|Correo basura|Correu brossa|Posta indesiderata|Indesiderata|Lixo eletrônico|"
        "Lixo electrónico|E-mail de lixo|Ongewenste e-mail|Ongewenst|Skräppost|Søppelpost|"
        "Uønsket post|Uønsket mail|Uønsket e-post|Roskaposti|Wiadomości-śmieci|Niechciane|"
        "Nevyžádaná pošta|Nevyžádaná|Levélszemét|E-mail nedorit|Gereksiz|Gereksiz E-posta|"
        "İstenmeyen|Önemsiz|Спам|Нежелательная почта|Небажана пошта|Ανεπιθύμητα|"
        "Ανεπιθύμητη αλληλογραφία|דואר זבל|البريد العشوائي|迷惑メール|垃圾邮件|垃圾郵件|스팸|"
        "스팸함|스팸메일함|정크 메일|Thư rác",
    [FOLDER_TRASH] =
        "Trash|Trashcan|Bin|Recycle Bin|Wastebasket|Rubbish|Deleted|Deleted Items|Deleted Messages|"
        "Deleted Mail|Papierkorb|Mülleimer|Gelöscht|Gelöschte Elemente|Gelöschte Objekte|"
        "Corbeille|Éléments supprimés|Papelera|Elementos eliminados|Paperera|Cestino|"
        "Posta eliminata|Lixeira|Lixo|Reciclagem|Itens excluídos|Itens eliminados|Prullenbak|"
        "Prullenmand|Verwijderde items|Papperskorg|Papperskorgen|Borttaget|Borttagna objekt|"
        "Papirkurv|Slettet post|Slettede elementer|Roskakori|Poistetut|Kosz|Elementy usunięte|Koš|"
        "Odstraněná pošta|Kuka|Törölt elemek|Coș de gunoi|Elemente șterse|Çöp|Çöp kutusu|"
        "Silinmiş Öğeler|Корзина|Удаленные|Кошик|Видалені|Κάδος|Κάδος απορριμμάτων|Διαγραμμένα|"
        "אשפה|פריטים שנמחקו|المهملات|العناصر المحذوفة|ゴミ箱|ごみ箱|削除済みアイテム|已删除|"
        "已删除邮件|废件箱|废纸篓|垃圾桶|垃圾箱|刪除的郵件|휴지통|지운 편지함|Thùng rác",
    [FOLDER_SENT] =
        "Sent|Sent Items|Sent Mail|Sent Messages|Gesendet|Gesendete Elemente|Gesendete Objekte|"
        "Envoyés|Éléments envoyés|Messages envoyés|Enviados|Enviadas|Elementos enviados|Enviats|"
        "Inviata|Inviati|Posta inviata|Itens enviados|Verzonden|Verzonden items|Skickat|"
        "Skickade objekt|Sendt|Sendt post|Sendte elementer|Lähetetyt|Wysłane|Elementy wysłane|"
        "Odeslané|Odeslaná pošta|Elküldött|Elküldött elemek|Trimise|Elemente trimise|Gönderilmiş|"
        "Gönderilenler|Gönderilmiş Öğeler|Отправленные|Надіслані|Απεσταλμένα|נשלח|פריטים שנשלחו|"
        "المرسلة|العناصر المرسلة|送信済み|送信済みアイテム|送信済みトレイ|已发送|已发送邮件|"
        "寄件備份|보낸 편지함|Đã gửi",
    [FOLDER_DRAFTS] =
        "Drafts|Draft|Outbox|Unsent Messages|Postponed|Templates|Notes|Calendar|Contacts|Tasks|"
        "Journal|Sync Issues|Entwürfe|Postausgang|Vorlagen|Notizen|Brouillons|Boîte d'envoi|"
        "Borradores|Bandeja de salida|Esborranys|Bozze|Posta in uscita|Rascunhos|Concepten|Utkast|"
        "Kladder|Luonnokset|Kopie robocze|Wersje robocze|Szkice|Koncepty|Piszkozatok|Ciorne|"
        "Taslaklar|Черновики|Исходящие|Чернетки|Πρόχειρα|טיוטות|المسودات|下書き|草稿|草稿箱|"
        "임시 보관함|Thư nháp",
    [FOLDER_UNCLEAR] =
        "All Mail|Alle Nachrichten|Tous les messages|Virtual|Bulk|Unsure|Blocked|"
        "Virus|Viruses|Infected|Scam|Scams|Unwanted|Werbung|Reclame|Expunged|Müll|Abfall|Śmieci",
};

/* A name is unclear if it holds one of these, as "Old spam" and "Not junk" do, or a usual name of
 * Junk or Trash that is too long to be there by chance, as "Papierkorb 2024" does. */
static const char *const doubtful_words[] = {"spam",    "junk",    "trash",     "quarant", "phish",
                                             "supprim", "elimina", "verwijder", "垃圾",    "迷惑",
                                             "删除",    "削除",    NULL};
enum { DOUBTFUL_NAME_BYTES_MIN = 6 };

static const struct {
    const char *attribute;
    FolderRole role;
} special_uses[] = {
    {"\\trash", FOLDER_TRASH},   {"\\junk", FOLDER_JUNK},   {"\\sent", FOLDER_SENT},
    {"\\drafts", FOLDER_DRAFTS}, {"\\all", FOLDER_UNCLEAR}, {"\\flagged", FOLDER_UNCLEAR},
    {"\\archive", FOLDER_FILED},
};

struct FolderRoles {
    char *prefix;
    GHashTable *declared; /* from a path_of to a FolderRole */
};

char *folder_name_decode(const char *name)
{
    char *decoded =
        strchr(name, '&') ? g_convert(name, -1, "UTF-8", "UTF-7-IMAP", NULL, NULL, NULL) : NULL;
    return decoded ? decoded : g_utf8_make_valid(name, -1);
}

/* The letters and digits of `name` in lower case, with a "/" after each level. */
static char *simplify(const char *name)
{
    g_autofree char *decoded = folder_name_decode(name);
    g_autofree char *folded = g_utf8_casefold(decoded, -1);
    g_autofree char *letters = g_utf8_normalize(folded, -1, G_NORMALIZE_NFKD);
    GString *simple = g_string_new("");
    for (const char *at = letters; *at; at = g_utf8_next_char(at)) {
        if (*at == '/' || *at == '.')
            g_string_append_c(simple, '/');
        else if (g_unichar_isalnum(g_utf8_get_char(at)))
            g_string_append_unichar(simple, g_utf8_get_char(at));
    }
    if (!g_str_has_suffix(simple->str, "/"))
        g_string_append_c(simple, '/');
    return g_string_free(simple, FALSE);
}

/* The simplified name, less the levels that stand above all of a user's folders. */
static char *path_of(const FolderRoles *roles, const char *name)
{
    const char *const prefixes[] = {"/", roles ? roles->prefix : "", "inbox/", "gmail/",
                                    "googlemail/"};
    g_autofree char *simple = simplify(name);
    const char *path = simple;
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(path, prefixes[i]) && !g_str_equal(path, prefixes[i]))
            path += strlen(prefixes[i]);
    return g_strdup(path);
}

FolderRoles *folder_roles_new(const char *prefix)
{
    FolderRoles *roles = g_new(FolderRoles, 1);
    *roles = (FolderRoles){simplify(prefix ? prefix : ""),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return roles;
}

void folder_roles_free(FolderRoles *roles)
{
    g_free(roles->prefix);
    g_hash_table_unref(roles->declared);
    g_free(roles);
}

void folder_roles_declare(FolderRoles *roles, const char *name, const char *special_use)
{
    for (size_t i = 0; i < G_N_ELEMENTS(special_uses); i++) {
        if (span_has(span_of(special_use), special_uses[i].attribute)) {
            g_hash_table_insert(roles->declared, path_of(roles, name),
                                GINT_TO_POINTER(special_uses[i].role));
            return;
        }
    }
}

char **folder_role_usual_names(FolderRole role)
{
    return g_strsplit(usual_names[role], "|", -1);
}

static GHashTable *index_usual_names(void)
{
    GHashTable *index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int role = FOLDER_JUNK; role < FOLDER_ROLE_COUNT; role++) {
        g_auto(GStrv) names = folder_role_usual_names(role);
        for (char **name = names; *name; name++)
            g_hash_table_insert(index, simplify(*name), GINT_TO_POINTER(role));
    }
    return index;
}

static gboolean is_doubtful_part(void *usual_level, void *role, void *level)
{
    size_t size = strlen(usual_level) - strlen("/");
    return (GPOINTER_TO_INT(role) == FOLDER_JUNK || GPOINTER_TO_INT(role) == FOLDER_TRASH) &&
           size >= DOUBTFUL_NAME_BYTES_MIN && memmem(level, strlen(level), usual_level, size);
}

static FolderRole role_by_name(const char *level, bool is_top)
{
    static GHashTable *index;
    if (!index)
        index = index_usual_names();
    FolderRole role = GPOINTER_TO_INT(g_hash_table_lookup(index, level));
    /* "Lists/Spam" may as well be about spam, and "Projects/Bin" a project. */
    if (role != FOLDER_INBOX)
        return is_top || role == FOLDER_SENT || role == FOLDER_DRAFTS ? role : FOLDER_UNCLEAR;
    for (const char *const *word = doubtful_words; *word; word++)
        if (strstr(level, *word))
            return FOLDER_UNCLEAR;
    return g_hash_table_find(index, is_doubtful_part, (void *)level) ? FOLDER_UNCLEAR
                                                                     : FOLDER_FILED;
}

FolderRole folder_role(const FolderRoles *roles, const char *name)
{
    g_autofree char *path = path_of(roles, name);
    if (g_str_equal(path, "inbox/"))
        return FOLDER_INBOX;
    FolderRole role = FOLDER_FILED;
    for (size_t start = 0, end; path[start]; start = end) {
        end = start + strcspn(path + start, "/") + 1;
        g_autofree char *so_far = g_strndup(path, end);
        void *declared = roles ? g_hash_table_lookup(roles->declared, so_far) : NULL;
        if (declared)
            role = GPOINTER_TO_INT(declared);
        else if (role == FOLDER_FILED)
            role = role_by_name(so_far + start, start == 0);
        else if (role == FOLDER_JUNK)
            role = FOLDER_UNCLEAR;
    }
    return role;
}

bool folder_file_is_junk_or_trash(const char *name)
{
    const char *suffix = name + strcspn(name, ".");
    if (!g_strv_contains((const char *const[]){"", ".mbox", ".sbd", NULL}, suffix))
        return false;
    g_autofree char *stem = g_strndup(name, (size_t)(suffix - name));
    FolderRole role = folder_role(NULL, stem);
    return role == FOLDER_JUNK || role == FOLDER_TRASH;
}
