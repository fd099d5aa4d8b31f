/* The commands of `hamsift`, and the command line as they get it. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

typedef struct Invocation {
    const char *command;
    char **arguments; /* ends with NULL */
    char *socket;
    char *user;
    char *days;
    char *since;
    char *until;
    gboolean site;
    gboolean json;
    gboolean attached;
    gboolean moved;
    gboolean all;
    gboolean prometheus;
    gboolean repair;
    gboolean remove;
    gboolean yes;
    gboolean dovecot;
    gboolean dry_run;
} Invocation;

/* Returns the exit code, or sets `error`, whose code is then the exit code. */
typedef int Run(const Invocation *invocation, GError **error);

Run run_report, run_check;                        /* spam_ham_check.c */
Run run_explain;                                  /* helpdesk/explain.c */
Run run_reports, run_forget;                      /* helpdesk/ledger_commands.c */
Run run_rule, run_senders;                        /* helpdesk/rule_commands.c */
Run run_days;                                     /* helpdesk/days.c */
Run run_filter;                                   /* tag_message.c */
Run run_stats, run_users, run_resolve;            /* status.c */
Run run_reload, run_refit, run_verify, run_reset; /* admin.c */
Run run_backup;                                   /* backup.c */
Run run_export, run_import;                       /* export_import.c */
Run run_doctor;                                   /* doctor/doctor.c */
Run run_setup;                                    /* dovecot/setup.c */
Run run_moved;                                    /* dovecot/moved.c */
Run run_sync;                                     /* sync/sync.c */
Run run_eval;                                     /* eval.c */

/* Prints the "trial" field of a reply. */
void say_trial(const json_t *trial); /* helpdesk/days.c */

/* A slip in a delivery recipe must not cost mail. Unless someone is typing at a terminal, this
 * copies the input to the output, and reports and clears `error`. */
void filter_survive_misuse(GError **error);
