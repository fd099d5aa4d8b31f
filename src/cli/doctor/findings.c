#include "cli/doctor/findings.h"

#include "base/channel.h"
#include "base/printable.h"
#include "cli/output.h"

static const char *const status_names[] = {"ok", "note", "warning", "problem"};

void findings_add(Findings *findings, Status status, const char *fix, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    findings->counts[status]++;
    if (!findings->as_json) {
        say("%-8s %-9s %s", status_names[status], findings->check, message);
        if (fix)
            say("%-8s %-9s %s", "", "  fix:", fix);
        return;
    }
    g_autofree char *valid_message = printable(message);
    g_autofree char *valid_fix = fix ? printable(fix) : NULL;
    g_autoptr(json_t) line =
        json_pack("{s:s, s:s, s:s, s:s*}", "check", findings->check, "status", status_names[status],
                  "message", valid_message, "fix", valid_fix);
    say_json(line);
}
