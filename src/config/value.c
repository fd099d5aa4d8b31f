#include "config/value.h"

#include "base/error.h"
#include "config/network.h"

#include <string.h>

static bool read_bool(const config_setting_t *setting, bool *field, GError **error)
{
    if (config_setting_type(setting) != CONFIG_TYPE_BOOL)
        return fail(error, EX_CONFIG, "must be true or false, without quotes");
    *field = config_setting_get_bool(setting);
    return true;
}

static bool read_integer(const Key *key, const config_setting_t *setting, int *field,
                         GError **error)
{
    int type = config_setting_type(setting);
    long long value = config_setting_get_int64(setting);
    if ((type != CONFIG_TYPE_INT && type != CONFIG_TYPE_INT64) || value < key->min ||
        value > key->max)
        return fail(error, EX_CONFIG, "must be a whole number from %d to %d", key->min, key->max);
    *field = (int)value;
    return true;
}

static bool read_score(const config_setting_t *setting, double *field, GError **error)
{
    double value = config_setting_type(setting) == CONFIG_TYPE_FLOAT
                       ? config_setting_get_float(setting)
                       : (double)config_setting_get_int64(setting);
    if (!config_setting_is_number(setting) || value < 0 || value > 1)
        return fail(error, EX_CONFIG, "must be a number from 0 to 1, without quotes");
    *field = value;
    return true;
}

/* Without the spaces around it; NULL if the setting is not a string. */
static char *stripped_text(const config_setting_t *setting)
{
    const char *text = config_setting_get_string(setting);
    return text ? g_strstrip(g_strdup(text)) : NULL;
}

static bool read_choice(const Key *key, const config_setting_t *setting, int *field, GError **error)
{
    g_autofree char *text = stripped_text(setting);
    for (int i = 0; text && key->choices[i]; i++) {
        if (g_ascii_strcasecmp(text, key->choices[i]) == 0) {
            *field = i;
            return true;
        }
    }
    g_autofree char *choices = g_strjoinv("\", \"", (char **)key->choices);
    return fail(error, EX_CONFIG, "must be one of \"%s\"", choices);
}

/* A string, because libconfig reads 0660 as decimal. */
static bool read_mode(const config_setting_t *setting, int *field, GError **error)
{
    g_autofree char *text = stripped_text(setting);
    guint64 mode;
    if (!text || !g_ascii_string_to_unsigned(text, 8, 0, 0777, &mode, NULL))
        return fail(error, EX_CONFIG, "must be an octal mode in quotes, such as \"0660\"");
    *field = (int)mode;
    return true;
}

static bool check_form(const Key *key, const char *text, GError **error)
{
    g_autofree char *whole = key->form ? g_strdup_printf("^(?:%s)\\z", key->form->pattern) : NULL;
    return !whole || g_regex_match_simple(whole, text, G_REGEX_RAW, 0) ||
           fail(error, EX_CONFIG, "holds \"%s\", which is not %s", text, key->form->description);
}

static bool read_text(const Key *key, const config_setting_t *setting, char **field, GError **error)
{
    g_free(*field);
    *field = stripped_text(setting);
    if (!*field)
        return fail(error, EX_CONFIG, "must be text in double quotes");
    if (strlen(*field) < (size_t)key->min)
        return fail(error, EX_CONFIG, "must not be empty");
    return check_form(key, *field, error);
}

/* One string stands for a list of one. */
static bool read_list(const Key *key, const config_setting_t *setting, char ***field,
                      GError **error)
{
    bool is_list = config_setting_is_array(setting) || config_setting_is_list(setting);
    unsigned count = is_list ? (unsigned)config_setting_length(setting) : 1;
    g_strfreev(*field);
    char **items = *field = g_new0(char *, count + 1);
    for (unsigned i = 0; i < count; i++) {
        items[i] = stripped_text(is_list ? config_setting_get_elem(setting, i) : setting);
        if (!items[i] || !*items[i])
            return fail(error, EX_CONFIG, "must be a list of quoted texts, such as [\"a\", \"b\"]");
        if (strchr(items[i], ','))
            return fail(error, EX_CONFIG, "needs quotes around each item of \"%s\"", items[i]);
        if (!check_form(key, items[i], error))
            return false;
    }
    return true;
}

static bool read_networks(const Key *key, const config_setting_t *setting, GArray **field,
                          GError **error)
{
    g_auto(GStrv) items = NULL;
    if (!read_list(key, setting, &items, error))
        return false;
    for (char **item = items; *item; item++) {
        Network network;
        if (!network_parse(*item, &network))
            return fail(error, EX_CONFIG, "holds \"%s\", which is not a network like 192.0.2.0/24",
                        *item);
        g_array_append_val(*field, network);
    }
    return true;
}

bool value_read(const Key *key, const config_setting_t *setting, void *field, GError **error)
{
    switch (key->type) {
    case KEY_GROUP:
        return config_setting_is_group(setting) ||
               fail(error, EX_CONFIG, "must be a group: %s = { ... };", key->path);
    case KEY_OVERRIDES:
        return config_setting_is_list(setting) ||
               fail(error, EX_CONFIG, "must be a list of groups: ( { match = \"...\"; ... } )");
    case KEY_BOOL:
        return read_bool(setting, field, error);
    case KEY_INTEGER:
        return read_integer(key, setting, field, error);
    case KEY_SCORE:
        return read_score(setting, field, error);
    case KEY_CHOICE:
        return read_choice(key, setting, field, error);
    case KEY_MODE:
        return read_mode(setting, field, error);
    case KEY_TEXT:
        return read_text(key, setting, field, error);
    case KEY_LIST:
        return read_list(key, setting, field, error);
    case KEY_NETWORKS:
        return read_networks(key, setting, field, error);
    }
    g_assert_not_reached();
}
