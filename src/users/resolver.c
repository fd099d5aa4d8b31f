#include "users/resolver.h"

#include "base/error.h"
#include "users/address.h"
#include "users/alias_map.h"

#include <string.h>

struct Resolver {
    const char *delimiter;
    GPtrArray *local_domains;
    AliasMap *virtual;
    AliasMap *aliases;
};

typedef enum Stage { STAGE_VIRTUAL, STAGE_ALIASES, STAGE_MAILBOX } Stage;

/* One resolution in progress. */
typedef struct Walk {
    const Resolver *resolver;
    Resolution result;
    GPtrArray *steps;
    GHashTable *seen[STAGE_MAILBOX + 1]; /* address to whether it is still being expanded */
    unsigned depth;
    unsigned visits;
} Walk;

/* Admins copy "hash:/etc/aliases" from main.cf. Those tables are built from the file so named. */
static const char *source_of(const char *table)
{
    static const char *const types[] = {"hash:", "texthash:", "btree:", "cdb:", "lmdb:", "dbm:"};
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_str_has_prefix(table, types[i]))
            return table + strlen(types[i]);
    return table;
}

static bool load_all(AliasMap *map, char **paths, GPtrArray *warnings, GError **error)
{
    for (; *paths; paths++)
        if (!alias_map_load(map, source_of(*paths), warnings, error))
            return false;
    return true;
}

Resolver *resolver_new(const Settings *settings, GPtrArray *warnings, GError **error)
{
    Resolver *resolver = g_new(Resolver, 1);
    *resolver = (Resolver){
        .delimiter = settings->delimiter,
        .local_domains = g_ptr_array_new_with_free_func(g_free),
        .virtual = alias_map_new(SYNTAX_VIRTUAL),
        .aliases = alias_map_new(SYNTAX_ALIASES),
    };
    for (char **domain = settings->local_domains; *domain; domain++)
        g_ptr_array_add(resolver->local_domains, address_fold_domain(*domain));
    if (load_all(resolver->virtual, settings->virtual_files, warnings, error) &&
        load_all(resolver->aliases, settings->alias_files, warnings, error))
        return resolver;
    resolver_free(resolver);
    return NULL;
}

void resolver_free(Resolver *resolver)
{
    g_ptr_array_unref(resolver->local_domains);
    alias_map_free(resolver->virtual);
    alias_map_free(resolver->aliases);
    g_free(resolver);
}

bool resolver_is_local(const Resolver *resolver, const char *domain)
{
    return !domain ||
           g_ptr_array_find_with_equal_func(resolver->local_domains, domain, g_str_equal, NULL);
}

static void mailbox_free(void *data)
{
    Mailbox *mailbox = data;
    g_free(mailbox->model);
    g_free(mailbox->user);
    g_free(mailbox->domain);
    g_free(mailbox);
}

static Mailbox *mailbox_new(const Resolver *resolver, const Address *address)
{
    Mailbox *mailbox = g_new(Mailbox, 1);
    size_t length = address_user_length(address->local, resolver->delimiter);
    mailbox->user = g_strndup(address->local, length);
    mailbox->domain = g_strdup(address->domain);
    mailbox->is_login = resolver_is_local(resolver, address->domain);
    mailbox->model = address_join(mailbox->user, mailbox->is_login ? NULL : address->domain);
    return mailbox;
}

void resolution_clear(Resolution *resolution)
{
    g_clear_pointer(&resolution->mailboxes, g_ptr_array_unref);
}

G_GNUC_PRINTF(2, 3) static void note(Walk *walk, const char *format, ...)
{
    if (!walk->steps)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(walk->steps, g_strdup_printf("%*s%s", (int)(2 * walk->depth), "", text));
}

static const Alias *find(const AliasMap *map, const char *local, const char *domain)
{
    g_autofree char *name = address_join(local, domain);
    return alias_map_find(map, name);
}

/* A bare name may be listed under any local domain, but no catch-all takes it. */
static const Alias *find_qualified(const Resolver *resolver, const char *local, const char *domain)
{
    const Alias *alias = domain ? find(resolver->virtual, local, domain) : NULL;
    for (guint i = 0; !domain && !alias && i < resolver->local_domains->len; i++)
        alias = find(resolver->virtual, local, resolver->local_domains->pdata[i]);
    return alias;
}

/* In the order of virtual(5) and aliases(5). An extension that took no part in a virtual match
 * travels on to the targets, and is returned in `extension`. */
static const Alias *find_alias(const Resolver *resolver, Stage stage, const Address *address,
                               const char **extension)
{
    const AliasMap *map = stage == STAGE_VIRTUAL ? resolver->virtual : resolver->aliases;
    if (alias_map_is_empty(map))
        return NULL;
    size_t length = address_user_length(address->local, resolver->delimiter);
    g_autofree char *user = g_strndup(address->local, length);
    const char *const names[] = {address->local, user};
    const Alias *alias = NULL;
    for (size_t i = 0; !alias && i < 2 && stage == STAGE_VIRTUAL; i++) {
        alias = find_qualified(resolver, names[i], address->domain);
        *extension = i > 0 ? address->local + length : "";
    }
    for (size_t i = 0; !alias && i < 2 && resolver_is_local(resolver, address->domain); i++) {
        alias = alias_map_find(map, names[i]);
        *extension = i > 0 && stage == STAGE_VIRTUAL ? address->local + length : "";
    }
    if (alias || stage != STAGE_VIRTUAL || !address->domain)
        return alias;
    *extension = "";
    return find(map, "", address->domain);
}

static GHashTable *seen(Walk *walk, Stage stage)
{
    if (!walk->seen[stage])
        walk->seen[stage] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return walk->seen[stage];
}

static void arrive(Walk *walk, const Address *address)
{
    Mailbox *mailbox = mailbox_new(walk->resolver, address);
    if (mailbox->is_login)
        note(walk, "the local login %s", mailbox->model);
    else
        note(walk, "the mailbox %s, as its domain is not in users.local_domains", mailbox->model);
    if (walk->depth == 0 || g_hash_table_add(seen(walk, STAGE_MAILBOX), g_strdup(mailbox->model)))
        g_ptr_array_add(walk->result.mailboxes, mailbox);
    else
        mailbox_free(mailbox);
}

/* RESOLVER_DEPTH_MAX bounds the recursion. */
static void expand(Walk *walk, Stage stage, const Address *address);

static void follow(Walk *walk, Stage stage, const Address *from, const char *extension,
                   const char *target)
{
    g_auto(Address) to = {0};
    if (alias_target_is_opaque(target) || !address_parse(target, &to)) {
        note(walk, "%s is no mailbox", target);
        walk->result.goes_elsewhere = true;
        return;
    }
    /* The target "@domain" keeps the local part. */
    g_autofree char *local = *to.local ? g_strconcat(to.local, extension, NULL) : NULL;
    Address next = {local ? local : from->local, to.domain};
    if (!resolver_is_local(walk->resolver, next.domain))
        stage = STAGE_VIRTUAL;
    else if (!next.domain && stage == STAGE_ALIASES)
        next.domain = from->domain;
    expand(walk, stage, &next);
}

static void expand(Walk *walk, Stage stage, const Address *address)
{
    if (++walk->visits > RESOLVER_STEPS_MAX || walk->depth > RESOLVER_DEPTH_MAX) {
        if (!walk->result.goes_elsewhere)
            note(walk, "too many aliases; the rest is left out");
        walk->result.goes_elsewhere = true;
        return;
    }
    if (stage == STAGE_MAILBOX) {
        arrive(walk, address);
        return;
    }
    const char *extension = "";
    const Alias *alias = find_alias(walk->resolver, stage, address, &extension);
    g_autofree char *name = alias ? address_join(address->local, address->domain) : NULL;
    void *is_open = NULL;
    if (!alias || g_hash_table_lookup_extended(seen(walk, stage), name, NULL, &is_open)) {
        /* An alias that leads back to itself stands for itself. */
        if (is_open)
            note(walk, "%s leads back to itself", name);
        if (!alias || is_open)
            expand(walk, stage + 1, address);
        return;
    }
    note(walk, "%s is an alias (%s)", name, alias->origin);
    g_hash_table_insert(seen(walk, stage), g_strdup(name), GINT_TO_POINTER(true));
    walk->depth++;
    for (guint i = 0; i < alias->targets->len && walk->visits <= RESOLVER_STEPS_MAX; i++)
        follow(walk, stage, address, extension, alias->targets->pdata[i]);
    walk->depth--;
    g_hash_table_insert(seen(walk, stage), g_steal_pointer(&name), NULL);
}

Resolution resolver_resolve(const Resolver *resolver, const char *address, GPtrArray *steps)
{
    Walk walk = {resolver, {g_ptr_array_new_with_free_func(mailbox_free), false}, .steps = steps};
    g_auto(Address) parsed = {0};
    if (!address_parse(address, &parsed) || !*parsed.local)
        return walk.result;
    note(&walk, "the address %s%s%s", parsed.local, parsed.domain ? "@" : "",
         parsed.domain ? parsed.domain : "");
    expand(&walk, STAGE_VIRTUAL, &parsed);
    walk.result.goes_elsewhere |= walk.visits > RESOLVER_STEPS_MAX;
    for (size_t i = 0; i < G_N_ELEMENTS(walk.seen); i++)
        g_clear_pointer(&walk.seen[i], g_hash_table_unref);
    return walk.result;
}

char *resolver_literal_model(const Resolver *resolver, const char *address, GError **error)
{
    g_auto(Address) parsed = {0};
    if (!address_parse(address, &parsed) || !*parsed.local) {
        fail(error, EX_NOUSER, "\"%s\" is neither a login nor a mail address", address);
        return NULL;
    }
    Mailbox *mailbox = mailbox_new(resolver, &parsed);
    char *model = g_steal_pointer(&mailbox->model);
    mailbox_free(mailbox);
    return model;
}

char *resolver_model(const Resolver *resolver, const char *address, GError **error)
{
    g_autofree char *itself = resolver_literal_model(resolver, address, error);
    if (!itself || *address == '\\')
        return g_steal_pointer(&itself);
    g_auto(Resolution) resolution = resolver_resolve(resolver, address, NULL);
    for (guint i = 0; i < resolution.mailboxes->len; i++) {
        const Mailbox *mailbox = resolution.mailboxes->pdata[i];
        if (resolution.mailboxes->len == 1 || g_str_equal(mailbox->model, itself))
            return g_strdup(mailbox->model);
    }
    fail(error, EX_NOUSER, "%s leads to %u mailboxes; name one (see `hamsift resolve`)", address,
         resolution.mailboxes->len);
    return NULL;
}
