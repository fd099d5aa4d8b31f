#include "config/keys.h"

#include "bayes/model_counts.h"
#include "config/settings.h"

#include <string.h>

const char *const action_names[] = {"none", "reject", "tempfail", "quarantine", NULL};

#define DOMAIN "[^\\s@*$.][^\\s@*$]*"
#define USERS "(?:\"[^\"]+\"|[^\\s@*]+)(?:@" DOMAIN ")?|@" DOMAIN

static const Form login = {"\\S+", "one login or uid"};
static const Form domain = {DOMAIN, "one domain, such as \"example.org\""};
static const Form users = {USERS, "one login, address or \"@domain\""};
static const Form users_or_all = {USERS "|\\*", "one login, address, \"@domain\" or \"*\""};
static const Form marks = {"[-+=_.~#&/^]*", "punctuation, such as \"+\" or \"+-\""};

#define SETTING(field) .scope = AT_TOP, .offset = offsetof(Settings, field)
#define FIXED(field) SETTING(field), .needs_restart = true
#define RULE(field) .scope = AT_TOP | IN_OVERRIDE, .offset = offsetof(Rules, field)

const Key keys[] = {
    {"database", KEY_TEXT, FIXED(database), .min = 1},
    {"user", KEY_TEXT, FIXED(user), .min = 1},
    {"milter", KEY_GROUP, .scope = AT_TOP},
    {"milter.socket", KEY_TEXT, FIXED(milter.address), .min = 1},
    {"milter.owner", KEY_TEXT, FIXED(milter.owner), .min = 1},
    {"milter.group", KEY_TEXT, FIXED(milter.group), .min = 1},
    {"milter.mode", KEY_MODE, FIXED(milter.mode)},
    {"control", KEY_GROUP, .scope = AT_TOP},
    {"control.socket", KEY_TEXT, FIXED(control.address), .min = 1},
    {"control.owner", KEY_TEXT, FIXED(control.owner), .min = 1},
    {"control.group", KEY_TEXT, FIXED(control.group), .min = 1},
    {"control.mode", KEY_MODE, FIXED(control.mode)},
    {"control.trusted_users", KEY_LIST, SETTING(trusted_users), .form = &login},
    {"thresholds", KEY_GROUP, .scope = AT_TOP | IN_OVERRIDE},
    {"thresholds.spam", KEY_SCORE, RULE(thresholds.spam)},
    {"thresholds.ham", KEY_SCORE, RULE(thresholds.ham)},
    {"action", KEY_GROUP, .scope = AT_TOP | IN_OVERRIDE},
    {"action.type", KEY_CHOICE, RULE(action), .choices = action_names},
    {"action.threshold", KEY_SCORE, RULE(action_threshold)},
    {"trial", KEY_BOOL, SETTING(trial)},
    {"bayes", KEY_GROUP, .scope = AT_TOP},
    {"bayes.method", KEY_CHOICE, SETTING(method), .choices = method_names},
    {"bayes.cache_mb", KEY_INTEGER, SETTING(cache_mb), .min = 1, .max = 1000000},
    {"bayes.max_site_reports", KEY_INTEGER, SETTING(max_site_reports), .min = 100, .max = 1000000},
    {"bayes.max_user_reports", KEY_INTEGER, SETTING(max_user_reports), .min = 100, .max = 1000000},
    {"bayes.max_user_writes_mb", KEY_INTEGER, SETTING(max_user_writes_mb), .min = 1,
     .max = 1000000},
    {"users", KEY_GROUP, .scope = AT_TOP},
    {"users.local_domains", KEY_LIST, SETTING(local_domains), .form = &domain},
    {"users.aliases", KEY_LIST, SETTING(alias_files)},
    {"users.virtual", KEY_LIST, SETTING(virtual_files)},
    {"users.delimiter", KEY_TEXT, SETTING(delimiter), .form = &marks},
    {"users.train_site", KEY_LIST, SETTING(train_site), .form = &users_or_all},
    {"exempt", KEY_GROUP, .scope = AT_TOP},
    {"exempt.authenticated", KEY_BOOL, SETTING(exempt_authenticated)},
    {"exempt.networks", KEY_NETWORKS, SETTING(exempt_networks)},
    {"exempt.recipients", KEY_LIST, SETTING(exempt_recipients), .form = &users},
    {"senders", KEY_GROUP, .scope = AT_TOP},
    {"senders.authserv_ids", KEY_LIST, SETTING(authserv_ids), .form = &domain},
    {"cluster", KEY_GROUP, .scope = AT_TOP},
    {"cluster.postgresql", KEY_TEXT, FIXED(postgresql), .min = 1},
    {"overrides", KEY_OVERRIDES, SETTING(overrides)},
    {"match", KEY_TEXT, .scope = IN_OVERRIDE, .offset = offsetof(Override, match), .form = &users},
    {0},
};

const Key *key_find(const char *path, unsigned scope)
{
    for (const Key *key = keys; key->path; key++)
        if (key->scope & scope && g_str_equal(key->path, path))
            return key;
    return NULL;
}

/* The Levenshtein distance, ignoring the letter case of `a`. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t width = strlen(b);
    g_autofree size_t *row = g_new(size_t, width + 1);
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= width; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(*a) != b[j - 1]);
            size_t skipped = MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN(replaced, skipped);
        }
    }
    return row[width];
}

static const char *last_part(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot ? dot + 1 : path;
}

const Key *key_nearest(const char *path, unsigned scope)
{
    const Key *nearest = NULL;
    size_t least = SIZE_MAX;
    for (const Key *key = keys; key->path; key++) {
        /* The right name in the wrong group is as likely as a slip of two letters. */
        size_t misspelt = edit_distance(path, key->path);
        size_t misplaced = 2 * edit_distance(last_part(path), last_part(key->path)) + 2;
        if (key->scope & scope && MIN(misspelt, misplaced) < least) {
            least = MIN(misspelt, misplaced);
            nearest = key;
        }
    }
    return nearest;
}
