/* The user that the daemon runs as, and the owners of what it creates. */
#pragma once

#include "config/settings.h"

#include <sys/types.h>

typedef struct Owner {
    uid_t uid;
    gid_t gid;
} Owner;

typedef struct Account {
    Owner daemon;
    Owner milter_socket;
    Owner control_socket;
} Account;

/* Looks up the names in `settings`. Fails with EX_CONFIG, also as root if they name no user. */
bool account_find(const Settings *settings, Account *account, GError **error);

/* Makes the folder of the file `path`, if it is missing, and gives it to the daemon. Whatever then
 * creates the file reports a failure. */
void account_make_folder(const Account *account, const char *path);

/* Gives up root, its groups and any way back. Call it before there are other threads. */
bool account_enter(const Settings *settings, const Account *account, GError **error);
