#include "config/settings.h"

#include "base/error.h"
#include "base/protocol.h"
#include "base/textfile.h"
#include "bayes/model_counts.h"
#include "config/mail_host.h"
#include "config/network.h"
#include "config/value.h"

#include <string.h>

/* Errors start with the line number. settings_load puts the file's name before it. */
#define FAIL_AT(setting, error, format, ...)                                                       \
    fail(error, EX_CONFIG, "%u: " format, config_setting_source_line(setting), __VA_ARGS__)

static void clear_override(void *override)
{
    g_free(((Override *) override)->match);
}

Settings *settings_new(void)
{
    Settings *settings = g_new(Settings, 1);
    *settings = (Settings){
        .rules = {THRESHOLDS_DEFAULT, ACTION_NONE, .action_threshold = 0.999},
        .database = g_strdup("/var/lib/hamsift/hamsift.db"),
        .milter = {g_strdup("unix:/run/hamsift/milter.sock"), .mode = 0660},
        .control = {g_strdup(CONTROL_SOCKET_DEFAULT), .mode = 0666},
        .method = METHOD_MARGIN,
        .cache_mb = 192,
        .max_site_reports = 100000,
        .max_user_reports = 10000,
        .max_user_writes_mb = 1000,
        .delimiter = g_strdup("+"),
        .exempt_authenticated = true,
        .exempt_networks = g_array_new(FALSE, FALSE, sizeof(Network)),
        .overrides = g_array_new(FALSE, FALSE, sizeof(Override)),
    };
    g_array_set_clear_func(settings->overrides, clear_override);
    for (const Key *key = keys; key->path; key++)
        if (key->type == KEY_LIST && !G_STRUCT_MEMBER(char **, settings, key->offset))
            G_STRUCT_MEMBER(char **, settings, key->offset) = g_new0(char *, 1);
    return settings;
}

void settings_free(Settings *settings)
{
    for (const Key *key = keys; key->path; key++) {
        if (key->type == KEY_TEXT && key->scope == AT_TOP)
            g_free(G_STRUCT_MEMBER(char *, settings, key->offset));
        else if (key->type == KEY_LIST)
            g_strfreev(G_STRUCT_MEMBER(char **, settings, key->offset));
    }
    g_free(settings->milter.endpoint.name);
    g_free(settings->control.endpoint.name);
    g_array_unref(settings->exempt_networks);
    g_array_unref(settings->overrides);
    g_free(settings);
}

/* Reads the members of `group`, whose path is `prefix`, into a Settings or an Override. */
static bool read_group(const config_setting_t *group, const char *prefix, unsigned scope,
                       void *target, GError **error)
{
    for (int i = 0; i < config_setting_length(group); i++) {
        const config_setting_t *setting = config_setting_get_elem(group, (unsigned)i);
        g_autofree char *path =
            g_strconcat(prefix, *prefix ? "." : "", config_setting_name(setting), NULL);
        const Key *key = key_find(path, scope);
        if (g_str_equal(path, "users.readdress") || g_str_equal(path, "users.mailbox_domains"))
            return FAIL_AT(setting, error,
                           "%s is gone, because readdressing could lose mail. Delete "
                           "users.readdress and users.mailbox_domains, start hamsiftd, and run "
                           "`hamsift setup dovecot` to give each recipient their own verdict",
                           path);
        if (!key)
            return FAIL_AT(setting, error, "unknown setting \"%s\"; did you mean \"%s\"?", path,
                           key_nearest(path, scope)->path);
        if (!value_read(key, setting, G_STRUCT_MEMBER_P(target, key->offset), error)) {
            g_prefix_error(error, "%u: %s ", config_setting_source_line(setting), path);
            return false;
        }
        if (key->type == KEY_GROUP && !read_group(setting, path, scope, target, error))
            return false;
    }
    return true;
}

void rules_apply(Rules *rules, const Rules *override)
{
    if (override->thresholds.ham >= 0)
        rules->thresholds.ham = override->thresholds.ham;
    if (override->thresholds.spam >= 0)
        rules->thresholds.spam = override->thresholds.spam;
    if (override->action >= 0)
        rules->action = override->action;
    if (override->action_threshold >= 0)
        rules->action_threshold = override->action_threshold;
}

/* `group` is the one that set `rules`. */
static bool check_rules(config_setting_t *group, const Rules *rules, GError **error)
{
    const config_setting_t *thresholds = config_setting_get_member(group, "thresholds");
    const config_setting_t *action = config_setting_lookup(group, "action.threshold");
    if (thresholds && rules->thresholds.ham > rules->thresholds.spam)
        return FAIL_AT(thresholds, error, "thresholds.ham (%g) is above thresholds.spam (%g)",
                       rules->thresholds.ham, rules->thresholds.spam);
    if (action && rules->action_threshold < rules->thresholds.spam)
        return FAIL_AT(action, error, "action.threshold (%g) is below thresholds.spam (%g)",
                       rules->action_threshold, rules->thresholds.spam);
    return true;
}

static bool read_overrides(const config_setting_t *list, Settings *settings, GError **error)
{
    for (int i = 0; list && i < config_setting_length(list); i++) {
        config_setting_t *group = config_setting_get_elem(list, (unsigned)i);
        if (!config_setting_is_group(group))
            return FAIL_AT(list, error, "override %d must be a group: { match = \"...\"; }", i + 1);
        Override unset = {.rules = {{-1, -1}, -1, -1}};
        g_array_append_val(settings->overrides, unset);
        Override *override = &g_array_index(settings->overrides, Override, i);
        if (!read_group(group, "", IN_OVERRIDE, override, error))
            return false;
        if (!override->match)
            return FAIL_AT(group, error, "override %d needs a match: a user or \"@domain\"", i + 1);
        Rules merged = settings->rules;
        rules_apply(&merged, &override->rules);
        if (!check_rules(group, &merged, error))
            return false;
    }
    return true;
}

/* The default addresses are valid, so an address that fails has a line in the file to name. */
static bool read_endpoint(const config_t *config, const char *path, SocketSettings *socket,
                          GError **error)
{
    if (endpoint_parse(socket->address, &socket->endpoint, error))
        return true;
    g_prefix_error(error, "%u: %s: ", config_setting_source_line(config_lookup(config, path)),
                   path);
    return false;
}

static bool read_settings(const config_t *config, Settings *settings, GError **error)
{
    config_setting_t *root = config_root_setting(config);
    if (!read_group(root, "", AT_TOP, settings, error) ||
        !check_rules(root, &settings->rules, error) ||
        !read_overrides(config_lookup(config, "overrides"), settings, error) ||
        !read_endpoint(config, "milter.socket", &settings->milter, error) ||
        !read_endpoint(config, "control.socket", &settings->control, error))
        return false;
    /* Not among the other defaults, because finding it may ask the DNS. */
    if (!config_lookup(config, "users.local_domains")) {
        g_strfreev(settings->local_domains);
        settings->local_domains = mail_host_local_domains();
    }
    if (settings->control.endpoint.family != AF_UNIX)
        return FAIL_AT(config_lookup(config, "control.socket"), error, "%s",
                       "control.socket must be a path, because only then is the caller known");
    return true;
}

/* libconfig exits on an @include of a folder, and wraps long numbers. */
static bool check_lines(char **lines, GError **error)
{
    for (size_t i = 0; lines[i]; i++) {
        if (g_regex_match_simple("^\\s*@include", lines[i], G_REGEX_RAW, 0))
            return fail(error, EX_CONFIG, "%zu: @include is not supported", i + 1);
        if (g_regex_match_simple("^(?:[^\"#/]|\"[^\"]*\")*[=:]\\s*[-+]?(?:\\d{10}|0[xX]\\w{8})",
                                 lines[i], G_REGEX_RAW, 0))
            return fail(error, EX_CONFIG, "%zu: this number is out of range", i + 1);
    }
    return true;
}

/* libconfig says little more than "syntax error", so this looks for the usual slips. */
static const char *advise(const char *cause, const char *line)
{
    static const struct {
        const char *pattern;
        const char *advice;
    } slips[] = {
        {"^duplicate", "give each setting once, with all of a group's inside one { }"},
        {"^mismatched", "put double quotes around each item"},
        {"\n\\s*\\w+\\.\\w+\\s*[=:]", "write group.name = value as group = { name = value; };"},
        {"\n[^\"#]*(?:'|\xe2\x80[\x98-\x9e])", "use straight double quotes"},
        {"\n.*\xc2\xa0", "the line holds a no-break space"},
        {"\n.*[=:]\\s*\\d+,\\d", "write a decimal point, not a comma"},
        {"\n(?:.*,)?\\s*[\\])]", "a list must not end with a comma"},
        {"\n.*[=[,]\\s*(?i:yes|no|on|off)\\s*(?:;|$)", "write true or false"},
        {"\n.*[=[]\\s*(?!true|false)[a-zA-Z/@]", "put double quotes around text"},
    };
    g_autofree char *both = g_strconcat(cause, "\n", line, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++)
        if (g_regex_match_simple(slips[i].pattern, both, G_REGEX_RAW, 0))
            return slips[i].advice;
    return "look for an unclosed quote or bracket, here or above";
}

static bool fail_on_syntax(const config_t *config, char **lines, GError **error)
{
    /* For an unclosed quote or bracket, libconfig names the line after the last. */
    int number = MIN(config_error_line(config), (int)g_strv_length(lines));
    const char *cause = config_error_text(config);
    return fail(error, EX_CONFIG, "%d: %s; %s", number, cause,
                advise(cause, number > 0 ? lines[number - 1] : ""));
}

/* libconfig takes the end of the file for the end of a comment or a quote, and drops the rest. */
static bool check_closed(const char *text, GError **error)
{
    g_autoptr(GRegex) closed = g_regex_new(
        "^(?:[^\"#/]++|#.*+|//.*+|/\\*(?s:.*?)\\*/|/(?!\\*)|\"(?:[^\"\\\\]++|\\\\.)*+\")*+",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int end;
    if (!g_regex_match(closed, text, 0, &match) || !g_match_info_fetch_pos(match, 0, NULL, &end) ||
        !text[end])
        return true;
    int line = 1;
    for (int i = 0; i < end; i++)
        line += text[i] == '\n';
    return fail(error, EX_CONFIG, "%d: this comment or quote is never closed", line);
}

static bool parse(char **lines, Settings *settings, GError **error)
{
    g_autofree char *joined = g_strjoinv("\n", lines);
    g_autofree char *text = g_strconcat(joined, "\n", NULL); /* a last comment needs its newline */
    config_t config;
    config_init(&config);
    bool valid = config_read_string(&config, text)
                     ? check_closed(text, error) && read_settings(&config, settings, error)
                     : fail_on_syntax(&config, lines, error);
    config_destroy(&config);
    return valid;
}

Settings *settings_load(const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_auto(GStrv) lines = textfile_read_lines(path, &cause);
    if (!lines) {
        fail(error, EX_CONFIG, "%s", cause->message);
        return NULL;
    }
    g_autoptr(Settings) settings = settings_new();
    if (check_lines(lines, error) && parse(lines, settings, error))
        return g_steal_pointer(&settings);
    g_prefix_error(error, "%s:", path);
    return NULL;
}

const char *settings_restart_reason(const Settings *running, const Settings *loaded)
{
    for (const Key *key = keys; key->path; key++) {
        if (!key->needs_restart)
            continue;
        const void *a = G_STRUCT_MEMBER_P(running, key->offset);
        const void *b = G_STRUCT_MEMBER_P(loaded, key->offset);
        if (key->type == KEY_TEXT ? g_strcmp0(*(char *const *)a, *(char *const *)b) != 0
                                  : *(const int *)a != *(const int *)b)
            return key->path;
    }
    return NULL;
}
