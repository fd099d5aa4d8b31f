#include "cli/helpdesk/explanation.h"
#include "cli/output.h"

static bool is(const json_t *object, const char *key, const char *value)
{
    return g_str_equal(text_of(object, key), value);
}

/* "bob" or "the site", by the field "model" of `part`. */
static const char *whose(const json_t *summary, const json_t *part)
{
    return is(part, "model", "personal") ? owner_of(summary) : "the site";
}

static const char *meaning_of(const json_t *summary)
{
    if (is(summary, "verdict", "spam"))
        return "this message counts as spam";
    if (is(summary, "verdict", "ham"))
        return "this message counts as good mail";
    return is(summary, "verdict", "unsure") ? "this message could be spam or good mail"
                                            : "this message was not judged";
}

static void say_doubt(const json_t *summary)
{
    const char *start = "A rule allows this sender, but does not apply:";
    if (is(summary, "doubt", "failed"))
        say("%s the message failed the checks on who sent it.", start);
    else if (is(summary, "doubt", "own-domain"))
        say("%s mail from the recipient's own domain must pass the checks on who sent it.", start);
    else if (is(summary, "doubt", "unclear-from"))
        say("%s the From line does not plainly name one address.", start);
}

static void say_rule(const json_t *summary)
{
    say("A rule decided: %s has %sed mail from %s. What the message says did not count.",
        whose(summary, summary), text_of(summary, "rule"), text_of(summary, "sender"));
}

static void say_training(const json_t *summary)
{
    const char *user = owner_of(summary);
    int share = (int)(100 * number_of(summary, "personal_share") + 0.5);
    if (!is(summary, "model", "personal"))
        say("It was judged by the site's training, which all users share.");
    else if (share == 0)
        say("It was judged by the personal model of %s, which leans on the site's training for "
            "mail like this.",
            user);
    else if (share == 100)
        say("It was judged by the personal training of %s.", user);
    else
        say("It was judged by the personal training of %s (%d%% of the say) and by the site's.",
            user, share);
}

static void say_acquaintance(const json_t *summary)
{
    if (is(summary, "acquaintance", "reply"))
        say("In its favour, it answers a message that %s sent.", owner_of(summary));
    else if (is(summary, "acquaintance", "written-to"))
        say("In its favour, %s has written to its sender.", owner_of(summary));
}

static void say_report(const json_t *summary, const json_t *report)
{
    say("This message, or one nearly the same, was reported as %s for %s. That outweighs what it "
        "says.",
        is(report, "label", "spam") ? "spam" : "good mail", whose(summary, report));
}

static void say_passage(const json_t *passage)
{
    say("Taken as a whole it scores %.3f, but spam is often padded with harmless text. The header "
        "was judged with this passage%s:",
        number_of(passage, "whole_score"),
        flag_of(passage, "hidden") ? ", some or all of which is hidden from the reader" : "");
    say("\"%s\"", text_of(passage, "text"));
}

void explain_grounds(const json_t *summary)
{
    say("%s, score %.3f: %s.", text_of(summary, "verdict"), number_of(summary, "score"),
        meaning_of(summary));
    say_doubt(summary);
    if (flag_of(summary, "gtube")) {
        say("It holds the GTUBE test string, which is always spam.");
    } else if (*text_of(summary, "rule")) {
        say_rule(summary);
    } else if (is(summary, "verdict", "untrained")) {
        say("There are too few reports to judge by; `hamsift stats` says what is missing.");
    } else {
        say_training(summary);
        if (json_object_get(summary, "passage"))
            say_passage(json_object_get(summary, "passage"));
        if (json_object_get(summary, "report"))
            say_report(summary, json_object_get(summary, "report"));
        say_acquaintance(summary);
    }
}
