/* Any text loads as an aliases and a virtual file, and each word in it resolves to distinct,
 * well-formed mailboxes. */
#include "scratch.h"
#include "users/policy.h"

enum { ADDRESSES_MAX = 12 };

static char *configure(void)
{
    make_scratch();
    g_autofree char *members = g_strdup_printf("ann, \\bob # two\n:include:%s/list\n", scratch);
    g_free(write_scratch("list", members));
    g_autofree char *text =
        g_strdup_printf("users = { local_domains = [\"example.org\"];"
                        "  aliases = [\"%s/map\"]; virtual = [\"%s/map\"]; };\n",
                        scratch, scratch);
    return write_scratch("conf", text);
}

/* Keeps every included file inside the scratch folder. */
static char *confine(char *text)
{
    static GRegex *include;
    if (!include)
        include = g_regex_new(":include:", G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    if (g_regex_match(include, text, 0, NULL))
        g_strdelimit(text, "/", '_');
    g_autofree char *inside = g_strconcat(":include:", scratch, "/", NULL);
    return g_regex_replace_literal(include, text, -1, 0, inside, 0, NULL);
}

static void resolve(const Resolver *resolver, const char *address)
{
    g_autoptr(GPtrArray) steps = g_ptr_array_new_with_free_func(g_free);
    g_auto(Resolution) resolution = resolver_resolve(resolver, address, steps);
    g_autoptr(GHashTable) models = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < resolution.mailboxes->len; i++) {
        const Mailbox *mailbox = resolution.mailboxes->pdata[i];
        g_assert(*mailbox->model && g_utf8_validate(mailbox->model, -1, NULL));
        g_assert(g_hash_table_add(models, mailbox->model));
    }
    g_autofree char *model = resolver_model(resolver, address, NULL);
    if (*address != '\\') /* which keeps aliases from applying */
        g_assert(model ? g_hash_table_contains(models, model) : resolution.mailboxes->len != 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static char *config_path;
    if (!config_path)
        config_path = configure();
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_autofree char *confined = confine(text);
    g_free(write_scratch("map", confined));
    g_autoptr(Policy) policy = policy_load(config_path, NULL);
    g_assert(policy);
    g_auto(GStrv) words = g_strsplit_set(text, " :,\n", ADDRESSES_MAX);
    for (char **word = words; *word; word++)
        resolve(policy_resolver(policy), *word);
    return 0;
}
