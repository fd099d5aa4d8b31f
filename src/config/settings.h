/* The configuration file, checked and with its defaults filled in. Never changed once loaded. */
#pragma once

#include "bayes/verdict.h"
#include "config/endpoint.h"

#include <glib.h>
#include <stdbool.h>

typedef enum Action { ACTION_NONE, ACTION_REJECT, ACTION_TEMPFAIL, ACTION_QUARANTINE } Action;

/* In the order of `Action`, then NULL. */
extern const char *const action_names[];

/* What can be set for a domain or a user. */
typedef struct Rules {
    Thresholds thresholds;
    int action; /* an Action */
    double action_threshold;
} Rules;

typedef struct Override {
    Rules rules; /* a value that the override does not set is negative */
    char *match;
} Override;

typedef struct SocketSettings {
    char *address;
    char *owner; /* these two may be NULL */
    char *group;
    int mode;
    Endpoint endpoint;
} SocketSettings;

/* Lists end with NULL, and are never NULL themselves. */
typedef struct Settings {
    Rules rules;
    bool trial;
    char *database;
    char *user; /* or NULL */
    SocketSettings milter;
    SocketSettings control;
    char **trusted_users;

    int method; /* a Method */
    int cache_mb;
    int max_site_reports;
    int max_user_reports;
    int max_user_writes_mb;

    char **local_domains;
    char **alias_files;
    char **virtual_files;
    char *delimiter;
    char **train_site;

    bool exempt_authenticated;
    GArray *exempt_networks; /* of Network */
    char **exempt_recipients;

    char **authserv_ids;

    char *postgresql; /* or NULL; may hold a password */

    GArray *overrides; /* of Override */
} Settings;

/* The defaults. */
Settings *settings_new(void);

/* Fails with EX_CONFIG and a message that starts with the file and line. */
Settings *settings_load(const char *path, GError **error);
void settings_free(Settings *settings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Settings, settings_free)

/* The name of a setting that differs between the two and needs a restart to change; or NULL. */
const char *settings_restart_reason(const Settings *running, const Settings *loaded);

/* Copies into `rules` each value that `override` sets. */
void rules_apply(Rules *rules, const Rules *override);
