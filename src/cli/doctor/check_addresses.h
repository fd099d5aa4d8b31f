/* Whether hamsift leads from an address to the same mailbox as the mail server does. Where it does
 * not, a user's reports train a model that never scores their mail. */
#pragma once

#include "cli/doctor/doctor.h"

/* Each of these compares one of the mail server's settings, which `setting` names, with hamsift's.
 * The lists end with NULL. */

/* The domains whose addresses are logins. */
void doctor_check_local_domains(Findings *findings, const Setup *setup, const char *setting,
                                char **domains);

/* Tables that redirect mail, written as Postfix does. `key` is "aliases" or "virtual": the one of
 * hamsift's `users` settings that should list them. */
void doctor_check_alias_tables(Findings *findings, const Setup *setup, const char *setting,
                               char **tables, const char *key);

/* The characters that start an extension. */
void doctor_check_delimiters(Findings *findings, const Setup *setup, const char *setting,
                             const char *delimiters);
