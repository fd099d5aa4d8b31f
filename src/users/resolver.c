#include "users/resolver.h"

#include "base/error.h"
#include "config/mail_host.h"
#include "config/postfix_syntax.h"
#include "users/address.h"
#include "users/alias_map.h"

#include <string.h>

struct Resolver {
    const char *delimiter;
    GPtrArray *local_domains;
    char *origin;            /* the domain that completes an alias's bare target, or NULL */
    bool backslash_is_final; /* the target "\bob" is not expanded further, as under Sendmail */
    AliasMap *virtual;
    AliasMap *aliases;
    GHashTable *extensions; /* those that the name of some alias has */
};

typedef enum Stage { STAGE_VIRTUAL, STAGE_ALIASES, STAGE_MAILBOX } Stage;

/* One resolution in progress. */
typedef struct Walk {
    const Resolver *resolver;
    Resolution result;
    GPtrArray *steps;
    GHashTable *seen[STAGE_MAILBOX + 1]; /* for each address met: is it still being expanded? */
    unsigned depth;
    unsigned visits;
    Expanded *expanded; /* or NULL */
} Walk;

/* `tables` are the value of `setting`: paths, or tables such as "hash:/etc/aliases" from main.cf.
 */
static bool load_all(AliasMap *map, const char *setting, char **tables, GPtrArray *warnings,
                     GError **error)
{
    for (; *tables; tables++) {
        const char *path = postfix_table_source(*tables);
        if (!path)
            return fail(error, EX_CONFIG,
                        "%s: cannot read \"%s\": hamsift reads aliases from text files only. Take "
                        "it out; scoring at delivery (`hamsift setup dovecot`) gives each mailbox "
                        "its own verdict without it",
                        setting, *tables);
        if (!alias_map_load(map, path, warnings, error)) {
            g_prefix_error(error, "%s: ", setting);
            return false;
        }
    }
    return true;
}

static void follow_mail_server(Resolver *resolver)
{
    g_auto(MailHost) host = mail_host_read();
    resolver->backslash_is_final = host.runs_sendmail;
    if (!host.origin)
        return;
    resolver->origin = address_fold_domain(host.origin);
    /* If Postfix delivers that domain to logins and users.local_domains omits it, then completing a
     * bare name would turn a login into a stranger. */
    for (char **domain = host.destinations; *domain && resolver->origin; domain++)
        if (g_ascii_strcasecmp(*domain, host.origin) == 0 &&
            !resolver_is_local(resolver, resolver->origin))
            g_clear_pointer(&resolver->origin, g_free);
}

Resolver *resolver_new(const Settings *settings, GPtrArray *warnings, GError **error)
{
    Resolver *resolver = g_new(Resolver, 1);
    *resolver = (Resolver){
        .delimiter = settings->delimiter,
        .local_domains = g_ptr_array_new_with_free_func(g_free),
        .virtual = alias_map_new(SYNTAX_VIRTUAL),
        .aliases = alias_map_new(SYNTAX_ALIASES),
        .extensions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    for (char **domain = settings->local_domains; *domain; domain++)
        g_ptr_array_add(resolver->local_domains, address_fold_domain(*domain));
    if (*settings->virtual_files || *settings->alias_files)
        follow_mail_server(resolver);
    if (load_all(resolver->virtual, "users.virtual", settings->virtual_files, warnings, error) &&
        load_all(resolver->aliases, "users.aliases", settings->alias_files, warnings, error)) {
        alias_map_list_extensions(resolver->virtual, resolver->delimiter, resolver->extensions);
        alias_map_list_extensions(resolver->aliases, resolver->delimiter, resolver->extensions);
        return resolver;
    }
    resolver_free(resolver);
    return NULL;
}

void resolver_free(Resolver *resolver)
{
    g_ptr_array_unref(resolver->local_domains);
    g_free(resolver->origin);
    alias_map_free(resolver->virtual);
    alias_map_free(resolver->aliases);
    g_hash_table_unref(resolver->extensions);
    g_free(resolver);
}

bool resolver_is_local(const Resolver *resolver, const char *domain)
{
    return !domain ||
           g_ptr_array_find_with_equal_func(resolver->local_domains, domain, g_str_equal, NULL);
}

bool resolver_hosts(const Resolver *resolver, const char *domain)
{
    return resolver_is_local(resolver, domain) || alias_map_has_domain(resolver->virtual, domain);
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

/* Looks up local@domain in the virtual files. A bare name is tried in each local domain. */
static const Alias *find_qualified(const Resolver *resolver, const char *local, const char *domain)
{
    const Alias *alias = domain ? find(resolver->virtual, local, domain) : NULL;
    for (guint i = 0; !domain && !alias && i < resolver->local_domains->len; i++)
        alias = find(resolver->virtual, local, resolver->local_domains->pdata[i]);
    return alias;
}

/* Tries the forms of `address` in the order of virtual(5) or aliases(5). If a virtual alias matches
 * only without the address's extension, its targets inherit that, and `extension` is set to it. */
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
    bool matches_bare_names =
        resolver_is_local(resolver, address->domain) ||
        (stage == STAGE_VIRTUAL && g_strcmp0(address->domain, resolver->origin) == 0);
    for (size_t i = 0; !alias && i < 2 && matches_bare_names; i++) {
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

void expanded_clear(Expanded *expanded)
{
    g_clear_pointer(&expanded->aliases, g_hash_table_unref);
}

/* All that decides where the targets of `alias` lead, unless one keeps the local part. Extensions
 * that no alias has in its name all lead to the same mailboxes. */
static char *expansion_key(const Walk *walk, Stage stage, const Alias *alias, const Address *from,
                           const char *extension)
{
    int length = g_hash_table_contains(walk->resolver->extensions, extension) ? ADDRESS_MAX : 1;
    return g_strdup_printf("%p %s %.*s", (const void *)alias,
                           stage == STAGE_ALIASES && from->domain ? from->domain : "", length,
                           extension);
}

/* RESOLVER_DEPTH_MAX bounds the recursion. */
static void expand(Walk *walk, Stage stage, const Address *address);

/* Returns whether the target kept the local part of `from`. */
static bool follow(Walk *walk, Stage stage, const Address *from, const char *extension,
                   const char *target)
{
    g_auto(Address) to = {0};
    if (alias_target_is_opaque(target) || !address_parse(target, &to)) {
        note(walk, "%s is no mailbox", target);
        walk->result.goes_elsewhere = true;
        return false;
    }
    /* The target "@domain" keeps the local part. */
    g_autofree char *local = *to.local ? g_strconcat(to.local, extension, NULL) : NULL;
    Address next = {local ? local : from->local, to.domain ? to.domain : walk->resolver->origin};
    if (!resolver_is_local(walk->resolver, next.domain))
        stage = STAGE_VIRTUAL;
    else if (*target == '\\' && walk->resolver->backslash_is_final)
        stage = STAGE_MAILBOX;
    else if (!next.domain && stage == STAGE_ALIASES)
        next.domain = from->domain;
    expand(walk, stage, &next);
    return !local;
}

static void follow_all(Walk *walk, Stage stage, const Address *from, const char *extension,
                       const Alias *alias)
{
    Expanded *expanded = walk->expanded;
    g_autofree char *key = expanded ? expansion_key(walk, stage, alias, from, extension) : NULL;
    if (expanded && !expanded->aliases)
        expanded->aliases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (expanded && g_hash_table_contains(expanded->aliases, key))
        return;
    if (expanded && expanded->visits > RESOLVER_MESSAGE_STEPS_MAX) {
        walk->result.goes_elsewhere = true;
        return;
    }
    bool keeps_local_part = false;
    walk->depth++;
    for (guint i = 0; i < alias->targets->len && walk->visits <= RESOLVER_STEPS_MAX; i++)
        keeps_local_part |= follow(walk, stage, from, extension, alias->targets->pdata[i]);
    walk->depth--;
    if (expanded && !keeps_local_part)
        g_hash_table_add(expanded->aliases, g_steal_pointer(&key));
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
    follow_all(walk, stage, address, extension, alias);
    g_hash_table_insert(seen(walk, stage), g_steal_pointer(&name), NULL);
}

static Resolution resolve(const Resolver *resolver, const char *address, GPtrArray *steps,
                          Expanded *expanded)
{
    Walk walk = {resolver,
                 {g_ptr_array_new_with_free_func(mailbox_free), false},
                 steps,
                 .expanded = expanded};
    g_auto(Address) parsed = {0};
    if (!address_parse(address, &parsed) || !*parsed.local) {
        walk.result.goes_elsewhere = expanded != NULL;
        return walk.result;
    }
    note(&walk, "the address %s%s%s", parsed.local, parsed.domain ? "@" : "",
         parsed.domain ? parsed.domain : "");
    expand(&walk, *address == '\\' ? STAGE_MAILBOX : STAGE_VIRTUAL, &parsed);
    walk.result.goes_elsewhere |= walk.visits > RESOLVER_STEPS_MAX;
    for (size_t i = 0; i < G_N_ELEMENTS(walk.seen); i++)
        g_clear_pointer(&walk.seen[i], g_hash_table_unref);
    if (expanded)
        expanded->visits += walk.visits;
    return walk.result;
}

Resolution resolver_resolve(const Resolver *resolver, const char *address, GPtrArray *steps)
{
    return resolve(resolver, address, steps, NULL);
}

Resolution resolver_resolve_next(const Resolver *resolver, const char *address, Expanded *expanded)
{
    return resolve(resolver, address, NULL, expanded);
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
    if (!itself)
        return NULL;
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
