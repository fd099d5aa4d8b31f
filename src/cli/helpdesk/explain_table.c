#include "cli/helpdesk/explanation.h"
#include "cli/output.h"

enum { WEIGHT_COLUMN = 9, BAR_MAX = 10 };

static char *format_counts(const json_t *token, const char *model)
{
    const json_t *counts = json_object_get(token, model);
    if (!counts)
        return g_strdup("");
    g_autofree char *pair =
        g_strdup_printf("%.7g/%.7g", number_of(counts, "spam"), number_of(counts, "ham"));
    return g_strdup_printf(" %15s", pair);
}

static void say_token(const json_t *token, double strongest)
{
    double weight = number_of(token, "weight");
    g_autofree char *bar =
        g_strnfill(strongest > 0 ? (gsize)(ABS(weight) / strongest * BAR_MAX + 0.5) : 0, '#');
    g_autofree char *personal = format_counts(token, "personal");
    g_autofree char *site = format_counts(token, "site");
    say("  %+.3f %-*s%s%s  %s", weight, BAR_MAX, bar, personal, site, text_of(token, "token"));
}

/* The tokens whose weight has the sign of `side`, strongest first. */
static void say_side(const json_t *tokens, int side, const char *title)
{
    size_t count = json_array_size(tokens);
    double strongest = MAX(number_of(json_array_get(tokens, 0), "weight"),
                           -number_of(json_array_get(tokens, count - 1), "weight"));
    bool has_title = false;
    for (size_t i = 0; i < count; i++) {
        const json_t *token = json_array_get(tokens, side < 0 ? count - 1 - i : i);
        double weight = number_of(token, "weight");
        if ((weight > 0) - (weight < 0) != side)
            continue;
        if (!has_title) {
            say("%s", "");
            say("%-*s %15s%s  token", WEIGHT_COLUMN + BAR_MAX, title, "own spam/ham",
                json_object_get(token, "site") ? "   site spam/ham" : "");
        }
        has_title = true;
        say_token(token, strongest);
    }
}

void explain_table(const json_t *tokens)
{
    say_side(tokens, 1, "Towards spam");
    say_side(tokens, -1, "Towards ham");
    say_side(tokens, 0, "Neutral or unknown");
}
