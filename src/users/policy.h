/* The settings in force, with the users that they name resolved. Never changed once loaded: a
 * reload makes a new one, and any thread may keep the old one for as long as it needs. */
#pragma once

#include "config/settings.h"
#include "users/resolver.h"

#include <sys/socket.h>

typedef struct Policy Policy;

/* Reads the configuration and the alias files. Fails with EX_CONFIG. */
Policy *policy_load(const char *path, GError **error);
Policy *policy_ref(Policy *policy);
void policy_unref(Policy *policy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Policy, policy_unref)

const Settings *policy_settings(const Policy *policy);
const Resolver *policy_resolver(const Policy *policy);

/* A message for each line of an alias file that was skipped, and for each doubtful setting. */
const GPtrArray *policy_warnings(const Policy *policy);

/* Whether the configuration and the alias files held the same text when each was loaded. */
bool policy_has_same_files(const Policy *policy, const Policy *other);

/* The site's rules, overridden by those for the model's domain, and then by the user's own. */
Rules policy_rules(const Policy *policy, const char *model);

/* Whether this user's reports also train the site's model. */
bool policy_trains_site(const Policy *policy, const char *model);

/* An address is exempt if it is listed, or if every mailbox that it leads to is. Several are
 * if there are any, and each is. */
bool policy_exempts_recipient(const Policy *policy, const char *address);
bool policy_exempts_recipients(const Policy *policy, const char *const *addresses, size_t count);
bool policy_lists_as_exempt(const Policy *policy, const char *address);
bool policy_exempts_mailbox(const Policy *policy, const Mailbox *mailbox);
bool policy_exempts_client(const Policy *policy, const struct sockaddr *client);
