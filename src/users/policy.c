#include "users/policy.h"

#include "base/error.h"
#include "config/network.h"
#include "config/postfix_syntax.h"
#include "users/address.h"

#include <string.h>

#define EVERYONE "*"
#define LOGINS "@" /* stands for every local domain, since they all have the same users */

struct Policy {
    Settings *settings;
    Resolver *resolver;
    GPtrArray *warnings;
    char *checksum;         /* of the configuration and the alias files */
    GHashTable *overrides;  /* from a model's name, "@domain" or LOGINS to Rules */
    GHashTable *train_site; /* a set of such keys, and perhaps EVERYONE */
    GHashTable *exempt;     /* a set of addresses, bare names, "@domain" and "login@" */
};

static const char *domain_key(const char *model)
{
    const char *at = strrchr(model, '@');
    return at ? at : LOGINS;
}

static bool read_pattern(const Policy *policy, const char *pattern, Address *address,
                         GError **error)
{
    if (!address_parse(pattern, address))
        return fail(error, EX_CONFIG, "\"%s\" is none of a login, an address and \"@domain\"",
                    pattern);
    if (!address->domain && strchr(address->local, '.'))
        g_ptr_array_add(policy->warnings,
                        g_strdup_printf("\"%s\" is read as a login; write \"@%s\" for a domain, or "
                                        "\"%s@localhost\" for the login",
                                        pattern, pattern, pattern));
    return true;
}

/* The table keys for a setting's `pattern`: its domain, or each model that its address leads to. */
static GPtrArray *keys_for(const Policy *policy, const char *pattern, GError **error)
{
    g_autoptr(GPtrArray) keys = g_ptr_array_new_with_free_func(g_free);
    g_auto(Address) address = {0};
    if (!read_pattern(policy, pattern, &address, error))
        return NULL;
    if (!*address.local)
        g_ptr_array_add(keys, resolver_is_local(policy->resolver, address.domain)
                                  ? g_strdup(LOGINS)
                                  : address_join("", address.domain));
    g_auto(Resolution) resolution = resolver_resolve(policy->resolver, pattern, NULL);
    for (guint i = 0; i < resolution.mailboxes->len; i++)
        g_ptr_array_add(keys, g_strdup(((Mailbox *)resolution.mailboxes->pdata[i])->model));
    return g_steal_pointer(&keys);
}

static bool index_overrides(Policy *policy, GError **error)
{
    for (guint i = 0; i < policy->settings->overrides->len; i++) {
        const Override *override = &g_array_index(policy->settings->overrides, Override, i);
        g_autoptr(GPtrArray) keys = keys_for(policy, override->match, error);
        if (!keys)
            return false;
        for (guint k = 0; k < keys->len; k++) {
            Rules *earlier = g_hash_table_lookup(policy->overrides, keys->pdata[k]);
            if (earlier)
                rules_apply(earlier, &override->rules);
            else
                g_hash_table_insert(policy->overrides, g_strdup(keys->pdata[k]),
                                    g_memdup2(&override->rules, sizeof(Rules)));
        }
    }
    return true;
}

static bool index_train_site(Policy *policy, GError **error)
{
    for (char **pattern = policy->settings->train_site; *pattern; pattern++) {
        if (g_str_equal(*pattern, EVERYONE)) {
            g_hash_table_add(policy->train_site, g_strdup(EVERYONE));
            continue;
        }
        g_autoptr(GPtrArray) keys = keys_for(policy, *pattern, error);
        if (!keys)
            return false;
        for (guint k = 0; k < keys->len; k++)
            g_hash_table_add(policy->train_site, g_strdup(keys->pdata[k]));
    }
    return true;
}

static bool index_exempt(Policy *policy, GError **error)
{
    for (char **pattern = policy->settings->exempt_recipients; *pattern; pattern++) {
        g_auto(Address) address = {0};
        if (!read_pattern(policy, *pattern, &address, error))
            return false;
        bool is_login =
            *address.local && address.domain && resolver_is_local(policy->resolver, address.domain);
        g_hash_table_add(policy->exempt, is_login ? g_strconcat(address.local, LOGINS, NULL)
                                                  : address_join(address.local, address.domain));
    }
    return true;
}

static void add_file(GChecksum *checksum, const char *path)
{
    g_autofree char *text = NULL;
    size_t size;
    if (path && g_file_get_contents(path, &text, &size, NULL))
        g_checksum_update(checksum, (const guchar *)text, (gssize)size + 1);
}

static char *checksum_files(const char *path, const Settings *settings)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    add_file(checksum, path);
    for (char **table = settings->virtual_files; *table; table++)
        add_file(checksum, postfix_table_source(*table));
    for (char **table = settings->alias_files; *table; table++)
        add_file(checksum, postfix_table_source(*table));
    return g_strdup(g_checksum_get_string(checksum));
}

Policy *policy_load(const char *path, GError **error)
{
    g_autoptr(Policy) policy = g_atomic_rc_box_new0(Policy);
    policy->warnings = g_ptr_array_new_with_free_func(g_free);
    policy->overrides = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    policy->train_site = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    policy->exempt = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    policy->settings = settings_load(path, error);
    if (!policy->settings)
        return NULL;
    policy->checksum = checksum_files(path, policy->settings);
    policy->resolver = resolver_new(policy->settings, policy->warnings, error);
    if (policy->resolver && index_overrides(policy, error) && index_train_site(policy, error) &&
        index_exempt(policy, error))
        return g_steal_pointer(&policy);
    g_prefix_error(error, "%s: ", path);
    return NULL;
}

Policy *policy_ref(Policy *policy)
{
    return g_atomic_rc_box_acquire(policy);
}

static void policy_clear(void *data)
{
    Policy *policy = data;
    g_clear_pointer(&policy->resolver, resolver_free);
    g_clear_pointer(&policy->settings, settings_free);
    g_ptr_array_unref(policy->warnings);
    g_free(policy->checksum);
    g_hash_table_unref(policy->overrides);
    g_hash_table_unref(policy->train_site);
    g_hash_table_unref(policy->exempt);
}

void policy_unref(Policy *policy)
{
    g_atomic_rc_box_release_full(policy, policy_clear);
}

const Settings *policy_settings(const Policy *policy)
{
    return policy->settings;
}

const Resolver *policy_resolver(const Policy *policy)
{
    return policy->resolver;
}

const GPtrArray *policy_warnings(const Policy *policy)
{
    return policy->warnings;
}

bool policy_has_same_files(const Policy *policy, const Policy *other)
{
    return g_str_equal(policy->checksum, other->checksum);
}

Rules policy_rules(const Policy *policy, const char *model)
{
    Rules rules = policy->settings->rules;
    const char *const keys[] = {domain_key(model), model};
    for (size_t i = 0; *model && i < G_N_ELEMENTS(keys); i++) {
        const Rules *override = g_hash_table_lookup(policy->overrides, keys[i]);
        if (override)
            rules_apply(&rules, override);
    }
    if (policy->settings->trial)
        rules.action = ACTION_NONE;
    return rules;
}

bool policy_trains_site(const Policy *policy, const char *model)
{
    return *model && (g_hash_table_contains(policy->train_site, EVERYONE) ||
                      g_hash_table_contains(policy->train_site, domain_key(model)) ||
                      g_hash_table_contains(policy->train_site, model));
}

/* A bare name is exempt in every domain. */
static bool lists_as_exempt(const Policy *policy, const char *local, const char *domain)
{
    g_autofree char *address = address_join(local, domain);
    g_autofree char *everyone = address_join("", domain);
    g_autofree char *login =
        resolver_is_local(policy->resolver, domain) ? g_strconcat(local, LOGINS, NULL) : NULL;
    const char *const keys[] = {address, local, everyone, login};
    for (size_t i = 0; i < G_N_ELEMENTS(keys) && keys[i]; i++)
        if (g_hash_table_contains(policy->exempt, keys[i]))
            return true;
    return false;
}

bool policy_exempts_mailbox(const Policy *policy, const Mailbox *mailbox)
{
    return g_hash_table_size(policy->exempt) > 0 &&
           lists_as_exempt(policy, mailbox->user, mailbox->domain);
}

bool policy_lists_as_exempt(const Policy *policy, const char *address)
{
    g_auto(Address) parsed = {0};
    if (g_hash_table_size(policy->exempt) == 0 || !address_parse(address, &parsed))
        return false;
    g_autofree char *user =
        g_strndup(parsed.local, address_user_length(parsed.local, policy->settings->delimiter));
    return lists_as_exempt(policy, parsed.local, parsed.domain) ||
           lists_as_exempt(policy, user, parsed.domain);
}

bool policy_exempts_recipients(const Policy *policy, const char *const *addresses, size_t count)
{
    if (g_hash_table_size(policy->exempt) == 0)
        return false;
    g_auto(Expanded) expanded = {0};
    for (size_t i = 0; i < count; i++) {
        if (policy_lists_as_exempt(policy, addresses[i]))
            continue;
        g_auto(Resolution) resolution =
            resolver_resolve_next(policy->resolver, addresses[i], &expanded);
        if (resolution.goes_elsewhere)
            return false;
        for (guint k = 0; k < resolution.mailboxes->len; k++)
            if (!policy_exempts_mailbox(policy, resolution.mailboxes->pdata[k]))
                return false;
    }
    return count > 0;
}

bool policy_exempts_recipient(const Policy *policy, const char *address)
{
    return policy_exempts_recipients(policy, &address, 1);
}

bool policy_exempts_client(const Policy *policy, const struct sockaddr *client)
{
    const GArray *networks = policy->settings->exempt_networks;
    for (guint i = 0; i < networks->len; i++)
        if (network_contains(&g_array_index(networks, Network, i), client))
            return true;
    return false;
}
