#include "cli/doctor/doctor.h"

#include "base/error.h"
#include "cli/client.h"
#include "cli/mailboxes/doveconf.h"
#include "cli/output.h"

enum {
    PATIENCE_SECONDS = 30,
    QUIET_DAYS_MAX = 21,
    SYNC_DAYS_MAX = 2,
    LAG_SECONDS_MAX = 10,
    SECONDS_PER_DAY = 24 * 60 * 60,
};

#define ENABLE_SYNC "systemctl enable --now hamsift-sync.timer"

static void check_configuration(Findings *findings, const json_t *health)
{
    const char *path = text_of(health, "config");
    findings->check = "config";
    if (*text_of(health, "config_fault"))
        findings_add(findings, STATUS_PROBLEM,
                     "mend the file until `hamsiftd -n` accepts it, then run: systemctl restart "
                     "hamsift",
                     "hamsiftd runs with older settings, because it cannot reload: %s",
                     text_of(health, "config_fault"));
    else if (flag_of(health, "config_changed"))
        findings_add(findings, STATUS_WARNING, "hamsift reload",
                     "%s or an alias file has changed since hamsiftd read it", path);
    if (flag_of(health, "trial"))
        findings_add(findings, STATUS_NOTE, NULL,
                     "%s has `trial = true`, so hamsift adds only X-Hamsift and files no spam",
                     path);
    const json_t *warnings = json_object_get(health, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        findings_add(findings, STATUS_WARNING, "mend that line, then run: hamsift reload", "%s",
                     json_string_value(json_array_get(warnings, i)));
}

static void check_database(Findings *findings, const json_t *health)
{
    const char *path = text_of(health, "database");
    findings->check = "database";
    if (*text_of(health, "fault"))
        findings_add(findings, STATUS_PROBLEM,
                     "let the daemon's user write to the file and its folder, and end any program "
                     "that locks it; replace a damaged file with a backup",
                     "%s", text_of(health, "fault"));
    else
        findings_add(findings, STATUS_OK, NULL, "%s can be read and written", path);
    findings->check = "disk";
    if (flag_of(health, "short_of_room"))
        findings_add(findings, STATUS_PROBLEM,
                     "free some space, or reports will fail when the disk is full",
                     "the disk of %s is nearly full", path);
    else
        findings_add(findings, STATUS_OK, NULL, "there is room for the database");
}

static void check_training(Findings *findings, const json_t *health)
{
    static const char *const fixes[][2] = {
        {"spam", "run `" ENABLE_SYNC "`, or report a mailbox of spam: hamsift spam --site PATH"},
        {"ham", "run `" ENABLE_SYNC "`, or report a mailbox of good mail: hamsift ham --site PATH"},
    };
    findings->check = "training";
    const json_t *needs = json_object_get(health, "site_needs");
    bool serves_some = integer_of(health, "trained_models") > 0;
    if (serves_some && integer_of(json_object_get(health, "sync"), "last_time") > 0 &&
        integer_of(needs, "spam") + integer_of(needs, "ham") > 0) {
        findings_add(findings, STATUS_NOTE, NULL,
                     "sync trains the users' own models. The site's is not trained, so a user "
                     "with too little mail gets no verdict yet");
        return;
    }
    bool is_trained = true;
    for (size_t i = 0; i < G_N_ELEMENTS(fixes); i++) {
        json_int_t needed = integer_of(needs, fixes[i][0]);
        is_trained &= needed == 0;
        if (needed > 0)
            findings_add(findings, serves_some ? STATUS_WARNING : STATUS_PROBLEM, fixes[i][1],
                         "the site's model needs %lld more %s; until then %s", needed, fixes[i][0],
                         serves_some ? "only users who trained their own get a verdict"
                                     : "all mail is \"untrained\"");
    }
    if (is_trained)
        findings_add(findings, STATUS_OK, NULL, "the site's model is trained");
}

static void check_feedback(Findings *findings, const json_t *health)
{
    json_int_t last = integer_of(health, "last_report_time");
    if (last == 0)
        return;
    findings->check = "feedback";
    json_int_t days = (g_get_real_time() / G_USEC_PER_SEC - last) / SECONDS_PER_DAY;
    if (days > QUIET_DAYS_MAX)
        findings_add(findings, STATUS_WARNING,
                     "spam changes, so keep reporting mistakes; if moving mail to Junk should do "
                     "that, look in Dovecot's log and at control.trusted_users",
                     "nothing has been reported for %lld days", days);
    else
        findings_add(findings, STATUS_OK, NULL, "mail was reported in the last %d days",
                     QUIET_DAYS_MAX);
}

static void check_sync(Findings *findings, const json_t *sync)
{
    findings->check = "sync";
    json_int_t last = integer_of(sync, "last_time");
    json_int_t failures = integer_of(sync, "failures");
    json_int_t seconds = MAX(g_get_real_time() / G_USEC_PER_SEC - last, 0);
    if (last == 0) {
        if (doveconf_main_file())
            findings_add(findings, STATUS_NOTE, NULL,
                         "sync has never run; to learn from the users' mailboxes: " ENABLE_SYNC);
    } else if (seconds / SECONDS_PER_DAY >= SYNC_DAYS_MAX) {
        findings_add(findings, STATUS_WARNING,
                     "run `" ENABLE_SYNC "`; if it is enabled, see `journalctl -u hamsift-sync`",
                     "sync last ran %lld days ago", seconds / SECONDS_PER_DAY);
    } else if (failures > 0) {
        findings_add(findings, STATUS_WARNING, "`journalctl -u hamsift-sync` names each cause",
                     "sync last ran %lld min ago, and could not read all of %lld mailbox%s",
                     seconds / 60, failures, failures == 1 ? "" : "es");
    } else {
        findings_add(findings, STATUS_OK, NULL, "sync last ran %lld min ago", seconds / 60);
    }
}

static void check_cluster(Findings *findings, const json_t *cluster)
{
    findings->check = "cluster";
    if (*text_of(cluster, "fault"))
        findings_add(findings, STATUS_PROBLEM,
                     "check cluster.postgresql, and that PostgreSQL is up and lets this host in",
                     "%s", text_of(cluster, "fault"));
    else if (integer_of(cluster, "lag_seconds") > LAG_SECONDS_MAX)
        findings_add(findings, STATUS_WARNING, "see with `hamsift stats` whether it is catching up",
                     "this host last caught up with the cluster %lld s ago",
                     integer_of(cluster, "lag_seconds"));
    else
        findings_add(findings, STATUS_OK, NULL, "this host keeps up with the cluster");
}

/* Whether the site-wide recipe of procmail or maildrop runs `hamsift filter`. */
static bool local_delivery_scores(void)
{
    static const char *const recipes[] = {"/etc/procmailrc", "/etc/maildroprc"};
    for (size_t i = 0; i < G_N_ELEMENTS(recipes); i++) {
        g_autofree char *text = NULL;
        if (g_file_get_contents(recipes[i], &text, NULL, NULL) &&
            g_regex_match_simple("^[^#\\n]*hamsift\\s+filter", text,
                                 G_REGEX_RAW | G_REGEX_MULTILINE, 0))
            return true;
    }
    return false;
}

static void check_mail_path(Findings *findings, const json_t *health, const Endpoint *milter,
                            const char *socket)
{
    Setup setup = {health, milter, local_delivery_scores()};
    findings->check = "milter";
    doctor_check_milter(findings, milter, flag_of(health, "trial"));
    findings->check = "dovecot";
    setup.scores_at_delivery |= doctor_check_dovecot(findings, socket);
    findings->check = "postfix";
    if (doctor_check_postfix(findings, &setup))
        return;
    findings_add(findings, STATUS_NOTE, NULL,
                 "found no Postfix; set MAIL_CONFIG if its main.cf is not in /etc/postfix");
    findings->check = "sendmail";
    if (!doctor_check_sendmail(findings, &setup))
        findings_add(findings, STATUS_NOTE, NULL,
                     "there is no sendmail.cf either, so no mail server was checked");
}

static int conclude(const Findings *findings)
{
    unsigned problems = findings->counts[STATUS_PROBLEM];
    unsigned warnings = findings->counts[STATUS_WARNING];
    if (!findings->as_json)
        say("%u problem%s, %u warning%s", problems, plural(problems), warnings, plural(warnings));
    return problems > 0 ? EX_CONFIG : EX_OK;
}

int run_doctor(const Invocation *invocation, GError **error)
{
    Findings findings = {invocation->json, .check = "daemon"};
    Call call = {client_request(invocation, "health"), .seconds = PATIENCE_SECONDS};
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_t) health = client_call(invocation, call, &cause);
    if (!health && cause->code == EX_NOPERM) {
        fail(error, EX_NOPERM, "not permitted: run `hamsift doctor` as root");
        return EX_NOPERM;
    }
    if (!health) {
        findings_add(&findings, STATUS_PROBLEM,
                     "systemctl restart hamsift; if that fails, `hamsiftd -n` and "
                     "`journalctl -u hamsift` say why",
                     "%s", cause->message);
        return EX_UNAVAILABLE;
    }
    findings_add(&findings, STATUS_OK, NULL, "hamsiftd %s answers at %s",
                 text_of(health, "release"), invocation->socket);
    check_configuration(&findings, health);
    check_database(&findings, health);
    if (json_object_get(health, "site_needs"))
        check_training(&findings, health);
    check_feedback(&findings, health);
    if (json_object_get(health, "sync"))
        check_sync(&findings, json_object_get(health, "sync"));
    if (json_object_get(health, "cluster"))
        check_cluster(&findings, json_object_get(health, "cluster"));
    Endpoint milter;
    if (!endpoint_parse(text_of(health, "milter"), &milter, error))
        return EX_CONFIG;
    check_mail_path(&findings, health, &milter, invocation->socket);
    g_free(milter.name);
    return conclude(&findings);
}
