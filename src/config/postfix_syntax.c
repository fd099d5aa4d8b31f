#include "config/postfix_syntax.h"

#include "base/textfile.h"

#include <string.h>

#define SEPARATORS ", \t"

char **postfix_list_split(const char *list)
{
    g_autoptr(GStrvBuilder) items = g_strv_builder_new();
    while (*(list += strspn(list, SEPARATORS))) {
        bool is_braced = *list == '{';
        list += is_braced;
        size_t length = 0;
        for (int depth = is_braced; list[length]; length++) {
            depth += (list[length] == '{') - (list[length] == '}');
            if (depth <= 0 && (is_braced || strchr(SEPARATORS, list[length])))
                break;
        }
        g_autofree char *item = g_strndup(list, length);
        g_strv_builder_add(items, g_strstrip(item));
        list += length + (list[length] != '\0');
    }
    return g_strv_builder_end(items);
}

/* Postfix lets such a file name further files. Those count as tables here. */
static void add_domains(GStrvBuilder *domains, const char *list, bool reads_files, bool *has_table)
{
    g_auto(GStrv) items = postfix_list_split(list);
    for (char **item = items; *item && **item != '#'; item++) {
        g_auto(GStrv) lines =
            reads_files && **item == '/' ? textfile_read_lines(*item, NULL) : NULL;
        for (char **line = lines; line && *line; line++)
            add_domains(domains, *line, false, has_table);
        if (!strpbrk(*item, ":/!"))
            g_strv_builder_add(domains, *item);
        else if (!lines)
            *has_table = true;
    }
}

char **postfix_list_domains(const char *list, bool *has_table)
{
    g_autoptr(GStrvBuilder) domains = g_strv_builder_new();
    add_domains(domains, list, true, has_table);
    return g_strv_builder_end(domains);
}

const char *postfix_table_source(const char *table)
{
    static const char *const built_from_text[] = {
        "hash:", "texthash:", "btree:", "cdb:", "lmdb:", "dbm:"};
    table += g_str_has_prefix(table, "proxy:") ? strlen("proxy:") : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(built_from_text); i++)
        if (g_str_has_prefix(table, built_from_text[i]))
            return table + strlen(built_from_text[i]);
    return table[strcspn(table, ":/")] == ':' ? NULL : table;
}
