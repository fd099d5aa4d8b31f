#include "daemon/control/handlers.h"

static const Command commands[] = {
    {"spam", serve_spam, .audience = AUDIENCE_FEEDBACK, .is_report = true},
    {"ham", serve_ham, .audience = AUDIENCE_FEEDBACK, .is_report = true},
    {"forget", serve_forget, .audience = AUDIENCE_FEEDBACK, .is_report = true},
    {"sent", serve_sent, .audience = AUDIENCE_FEEDBACK, .is_report = true},
    {"sync-plan", serve_sync_plan, .audience = AUDIENCE_FEEDBACK},
    {"sync-offer", serve_sync_offer, .audience = AUDIENCE_FEEDBACK, .is_report = true},
    {"sync-done", serve_sync_done, .audience = AUDIENCE_FEEDBACK},
    {"forget_digest", serve_forget_digest, .audience = AUDIENCE_FEEDBACK, .is_report = true},
    {"reports", serve_reports, .audience = AUDIENCE_FEEDBACK},
    {"allow", serve_allow, .audience = AUDIENCE_FEEDBACK, .is_report = true},
    {"block", serve_block, .audience = AUDIENCE_FEEDBACK, .is_report = true},
    {"senders", serve_senders, .audience = AUDIENCE_FEEDBACK},
    {"check", serve_check, .audience = AUDIENCE_FEEDBACK},
    {"settle", serve_settle, .audience = AUDIENCE_ANYONE},
    {"explain", serve_explain, .audience = AUDIENCE_OWNER},
    {"stats", serve_stats, .audience = AUDIENCE_OWNER},
    {"days", serve_days, .audience = AUDIENCE_OWNER, .defaults_to_all = true},
    {"export", serve_export, .audience = AUDIENCE_OWNER, .defaults_to_all = true},
    {"reset", serve_reset, .audience = AUDIENCE_OWNER},
    {"import", serve_import, .audience = AUDIENCE_ADMIN, .defaults_to_all = true,
     .is_report = true},
    {"refit", serve_refit, .audience = AUDIENCE_ADMIN, .defaults_to_all = true},
    {"reload", serve_reload, .audience = AUDIENCE_ADMIN, .defaults_to_all = true},
    {"verify", serve_verify, .audience = AUDIENCE_ADMIN, .defaults_to_all = true},
    {"backup", serve_backup, .audience = AUDIENCE_ADMIN, .defaults_to_all = true},
    {"users", serve_users, .audience = AUDIENCE_ADMIN, .defaults_to_all = true},
    {"resolve", serve_resolve, .audience = AUDIENCE_ADMIN, .defaults_to_all = true},
    {"health", serve_health, .audience = AUDIENCE_ADMIN, .defaults_to_all = true},
    {"prometheus", serve_prometheus, .audience = AUDIENCE_ADMIN, .defaults_to_all = true},
};

const Command *command_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_strcmp0(name, commands[i].name) == 0)
            return &commands[i];
    return NULL;
}
