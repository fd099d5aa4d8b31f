#include "base/report.h"

#include <glib.h>

const char *const label_names[] = {[LABEL_HAM] = "ham", [LABEL_SPAM] = "spam", NULL};
const char *const source_names[] = {"command", "move", "inferred", NULL};

Digest digest_of_text(const char *text)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)text, -1);
    Digest halves[2];
    gsize size = sizeof halves;
    g_checksum_get_digest(checksum, (guint8 *)halves, &size);
    return halves[0];
}

bool report_set_reporter(Report *report, const char *login)
{
    bool is_valid = strlen(login) <= REPORTER_MAX && g_utf8_validate(login, -1, NULL);
    g_strlcpy(report->reporter, is_valid ? login : "", sizeof report->reporter);
    return is_valid;
}
