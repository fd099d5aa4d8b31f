/* Who is at the other end of the control socket, and what they may touch. */
#pragma once

#include "users/policy.h"

#include <sys/types.h>

typedef struct Peer {
    uid_t uid;
    char *login; /* these two are NULL if the uid has no name */
    char *model;
} Peer;

/* May wait for the name service. */
Peer peer_of_uid(uid_t uid);
void peer_clear(Peer *peer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Peer, peer_clear)

/* The model's name as mail would spell it: `Carl@Example.org` is `carl@example.org`. The caller
 * frees it. May wait for the name service. */
char *access_spell_model(const char *name);

/* Root, and the daemon's own user. */
bool uid_is_admin(uid_t uid);

/* An admin, or one of control.trusted_users. */
bool peer_is_trusted(const Peer *peer, const Policy *policy);

/* Who may use a command, besides admins. */
typedef enum Audience {
    AUDIENCE_ADMIN,    /* nobody */
    AUDIENCE_OWNER,    /* anyone, on their own model */
    AUDIENCE_FEEDBACK, /* the same, and trusted users on any user's */
    AUDIENCE_ANYONE,   /* it names no model */
} Audience;

/* The model that a request names: the site's, `user`'s, or else the peer's own. Fails with
 * EX_NOPERM, or with EX_NOUSER for those who may learn why an address names no model. */
char *access_model(const Peer *peer, const Policy *policy, Audience audience, bool is_site,
                   const char *user, GError **error);
