#include "daemon/control/access.h"

#include "base/error.h"
#include "base/model_name.h"
#include "users/address.h"

#include <pwd.h>
#include <string.h>
#include <unistd.h>

enum { PASSWD_BUFFER_SIZE = 16 * 1024 };

/* Mail finds a login by its name in lower case, unless that is someone else's. */
static char *model_of_login(const char *login, uid_t uid)
{
    g_autofree char *folded = g_utf8_casefold(login, -1);
    g_autofree char *buffer = g_malloc(PASSWD_BUFFER_SIZE);
    struct passwd entry;
    struct passwd *other = NULL;
    bool is_taken = !g_str_equal(folded, login) &&
                    (getpwnam_r(folded, &entry, buffer, PASSWD_BUFFER_SIZE, &other) != 0 ||
                     (other && other->pw_uid != uid));
    return g_strdup(is_taken ? login : folded);
}

Peer peer_of_uid(uid_t uid)
{
    g_autofree char *buffer = g_malloc(PASSWD_BUFFER_SIZE);
    struct passwd entry;
    struct passwd *found = NULL;
    getpwuid_r(uid, &entry, buffer, PASSWD_BUFFER_SIZE, &found);
    if (!found || !*found->pw_name || !g_utf8_validate(found->pw_name, -1, NULL))
        return (Peer){.uid = uid};
    return (Peer){uid, g_strdup(found->pw_name), model_of_login(found->pw_name, uid)};
}

char *access_spell_model(const char *name)
{
    /* A quote or a backslash in a model's name is what was left after unquoting. */
    g_autofree char *normal = strpbrk(name, "\"\\") ? NULL : address_normalise(name);
    if (!normal || g_str_equal(normal, name))
        return g_strdup(name);
    g_autofree char *buffer = g_malloc(PASSWD_BUFFER_SIZE);
    struct passwd entry;
    struct passwd *login = NULL;
    if (!strchr(name, '@'))
        getpwnam_r(name, &entry, buffer, PASSWD_BUFFER_SIZE, &login);
    return login ? model_of_login(name, login->pw_uid) : g_steal_pointer(&normal);
}

void peer_clear(Peer *peer)
{
    g_clear_pointer(&peer->login, g_free);
    g_clear_pointer(&peer->model, g_free);
}

bool uid_is_admin(uid_t uid)
{
    return uid == 0 || uid == geteuid();
}

bool peer_is_trusted(const Peer *peer, const Policy *policy)
{
    if (uid_is_admin(peer->uid))
        return true;
    const char *const *trusted = (const char *const *)policy_settings(policy)->trusted_users;
    g_autofree char *number = g_strdup_printf("%u", peer->uid);
    return g_strv_contains(trusted, number) ||
           (peer->login && g_strv_contains(trusted, peer->login));
}

/* An address may stand for the peer's own model, but can never lead to another. */
static bool names_own_model(const Peer *peer, const Policy *policy, const char *user)
{
    if (!user || g_str_equal(user, peer->login))
        return true;
    g_autofree char *model = resolver_model(policy_resolver(policy), user, NULL);
    return g_strcmp0(model, peer->model) == 0;
}

char *access_model(const Peer *peer, const Policy *policy, Audience audience, bool is_site,
                   const char *user, GError **error)
{
    bool is_admin = uid_is_admin(peer->uid);
    if (is_site && is_admin)
        return g_strdup(SITE_MODEL);
    if (user && (is_admin || (audience == AUDIENCE_FEEDBACK && peer_is_trusted(peer, policy))))
        return resolver_model(policy_resolver(policy), user, error);
    const char *hint = user && audience == AUDIENCE_FEEDBACK
                           ? "; to act for other users, it must be in control.trusted_users in "
                             "hamsift.conf"
                           : "";
    if (is_site)
        fail(error, EX_NOPERM, "not permitted: the site's model is for root and the daemon's user");
    else if (!peer->model)
        fail(error, EX_NOPERM, "not permitted: uid %u has no login name, and so no model%s",
             peer->uid, hint);
    else if (!names_own_model(peer, policy, user))
        fail(error, EX_NOPERM, "not permitted: %s may do this only with its own model%s",
             peer->login, hint);
    else
        return g_strdup(peer->model);
    return NULL;
}
