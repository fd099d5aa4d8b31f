/* The commands of the control protocol. */
#pragma once

#include "daemon/control/request.h"

/* Returns the last line of the reply, or NULL. NULL without an error means that the reply will come
 * from the connection's ReplyQueue. */
typedef json_t *Serve(Request *request, GError **error);

typedef struct Command {
    const char *name;
    Serve *serve;
    Audience audience;
    bool defaults_to_all; /* for an admin who names no model */
    bool is_report;       /* need not wait for the reports before it */
} Command;

const Command *command_find(const char *name);

Serve serve_spam, serve_ham, serve_forget, serve_sent, serve_import; /* serve_report.c */
Serve serve_sync_plan, serve_sync_offer, serve_sync_done;            /* serve_sync.c */
Serve serve_settle;                                                  /* reply_queue.c */
Serve serve_check;                                                   /* serve_scan.c */
Serve serve_stats, serve_users, serve_resolve;                       /* serve_status.c */
Serve serve_days;                                                    /* helpdesk/serve_days.c */
Serve serve_health;                                                  /* serve_health.c */
Serve serve_prometheus;                                              /* serve_prometheus.c */
Serve serve_reload, serve_refit, serve_verify, serve_backup;         /* serve_admin.c */
Serve serve_export, serve_reset;
Serve serve_explain;                           /* helpdesk/serve_explain.c */
Serve serve_reports, serve_forget_digest;      /* helpdesk/serve_ledger.c */
Serve serve_allow, serve_block, serve_senders; /* helpdesk/serve_rules.c */

/* Logs a change to a sender rule, and returns the reply to it. In helpdesk/serve_rules.c. */
json_t *serve_changed_rule(const Peer *peer, const Policy *policy, const Feedback *feedback);

/* How a trial has gone lately for `model` or, with NULL, for everyone. */
json_t *serve_trial_so_far(Request *request, const char *model, GError **error); /* serve_days.c */

/* Reads a message that the user has sent, and sets `feedback` to what it teaches. */
bool serve_read_sent(Request *request, Feedback *feedback, GError **error); /* serve_report.c */
