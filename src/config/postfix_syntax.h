/* How Postfix writes lists and lookup tables. Free each returned list with g_strfreev. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The items of a list, which commas or blanks separate. An item in braces comes without them. */
char **postfix_list_split(const char *list);

/* The domains in a list such as mydestination, and in the files that it names. If it also names a
 * lookup table, whose domains are left out, `*has_table` is set to true. */
char **postfix_list_domains(const char *list, bool *has_table);

/* The text file behind a table: "/etc/aliases" for "hash:/etc/aliases", and a plain path for
 * itself. NULL if the table has no such file, as with SQL, LDAP and regular expressions. */
const char *postfix_table_source(const char *table);
