/* libpq's messages quote a malformed connection string, and any part of a good one but the
 * password. So a string is refused here if its password may have slipped into another part. */
#include "base/error.h"
#include "cluster/cluster.h"

#include <libpq-fe.h>

/* As in "host= password=secret", where the host has swallowed the next word. */
static bool holds_password(const PQconninfoOption *option)
{
    bool is_secret = g_str_equal(option->dispchar, "*");
    return option->val && !is_secret &&
           g_regex_match_simple("password\\s*=", option->val, G_REGEX_RAW, 0);
}

/* libpq ends a URI's password at its first @ or /, and takes the rest for the host or database. */
static bool has_unescaped_password(const char *conninfo)
{
    return g_regex_match_simple("^postgres(ql)?://[^/@:]*:[^/@]*[/@][^=]*@", conninfo, G_REGEX_RAW,
                                0);
}

bool cluster_check(const char *conninfo, GError **error)
{
    PQconninfoOption *options = PQconninfoParse(conninfo, NULL);
    bool is_valid = options && !has_unescaped_password(conninfo);
    for (const PQconninfoOption *option = options; is_valid && option->keyword; option++)
        is_valid = !holds_password(option);
    PQconninfoFree(options);
    return is_valid ||
           fail(error, EX_CONFIG,
                "cluster.postgresql is not a connection string like \"host=db.example.org "
                "dbname=hamsift\"; a value with spaces needs single quotes, and a password in a "
                "URI needs percent-encoding");
}
