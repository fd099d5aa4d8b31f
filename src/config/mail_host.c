#include "config/mail_host.h"

#include "base/textfile.h"
#include "config/postfix_syntax.h"

#include <netdb.h>
#include <string.h>

/* NULL if the file is missing or its first line is blank. */
static char *read_name(const char *path)
{
    g_auto(GStrv) lines = textfile_read_lines(path, NULL);
    return lines && lines[0] && *g_strstrip(lines[0]) ? g_strdup(lines[0]) : NULL;
}

/* As `hostname --fqdn` finds it, or NULL. */
static char *qualify(const char *name)
{
    struct addrinfo *found;
    if (getaddrinfo(name, NULL, &(struct addrinfo){.ai_flags = AI_CANONNAME}, &found) != 0)
        return NULL;
    char *qualified = g_strdup(found->ai_canonname);
    freeaddrinfo(found);
    return qualified;
}

char **mail_host_local_domains(void)
{
    const char *name = g_get_host_name();
    g_autofree char *qualified = strchr(name, '.') ? NULL : qualify(name);
    g_autofree char *mail_name = read_name("/etc/mailname");
    const char *const names[] = {qualified, name, mail_name, "localhost"};
    g_autoptr(GPtrArray) domains = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (names[i] && !g_ptr_array_find_with_equal_func(domains, names[i], g_str_equal, NULL))
            g_ptr_array_add(domains, (char *)names[i]);
    g_ptr_array_add(domains, NULL);
    return g_strdupv((char **)domains->pdata);
}

MailHost mail_host_read(void)
{
    /* Unless mynetworks is set, postconf lists the interfaces, which the systemd unit forbids. */
    char *command[] = {POSTCONF_PATH,   "-o", "mynetworks=", "-hx", "myorigin",
                       "mydestination", NULL};
    g_autofree char *output = NULL;
    int status;
    bool has_postfix = g_spawn_sync(NULL, command, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                                    &output, NULL, &status, NULL) &&
                       g_spawn_check_wait_status(status, NULL) && strchr(output, '\n');
    if (!has_postfix)
        return (MailHost){NULL, g_new0(char *, 1), g_file_test(SENDMAIL_CF, G_FILE_TEST_EXISTS)};
    g_auto(GStrv) values = g_strsplit(output, "\n", 3);
    bool has_table = false;
    /* Debian's Postfix takes a path for the file that holds the name. */
    return (MailHost){*values[0] == '/' ? read_name(values[0]) : g_strdup(values[0]),
                      postfix_list_domains(values[1], &has_table), false};
}

void mail_host_clear(MailHost *host)
{
    g_clear_pointer(&host->origin, g_free);
    g_clear_pointer(&host->destinations, g_strfreev);
}
