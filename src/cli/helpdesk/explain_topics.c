#include "cli/helpdesk/explanation.h"
#include "cli/output.h"

#include <string.h>

enum { NAMED_MAX = 8 };

/* A topic that names nothing is left out below this share of all that counted. */
#define NOTABLE_SHARE 0.02

typedef enum Naming {
    NAME_NOTHING, /* its tokens count together, on one side */
    NAME_SENDER,  /* the same, and it shows the From address */
    NAME_WORDS,   /* under this and the rest, each token counts on its own side */
    NAME_TYPES,
    NAME_HOSTS,
    NAME_TRICKS,
} Naming;

typedef struct Topic {
    const char *title;
    Naming naming;
    const char *kinds; /* what its tokens start with, each between blanks */
} Topic;

/* In the order in which they are shown. The last takes every other kind. */
static const Topic topics[] = {
    {"words in the subject", NAME_WORDS, " subject: "},
    {"words", NAME_WORDS, " : "},
    {"the sender", NAME_SENDER, " from: "},
    {"links to", NAME_HOSTS, " url: "},
    {"attachments of the type", NAME_TYPES, " extension: "},
    {"tricks", NAME_TRICKS, " trick: "},
    {"the style of writing", NAME_NOTHING, " opening: pair: stem: shape: symbol: length: "},
    {"the form of its links", NAME_NOTHING, " url-path: url-form: url-scheme: "},
    {"the servers that it came through", NAME_NOTHING, " received: "},
    {"whom it is addressed to", NAME_NOTHING, " to: cc: "},
    {"technical details, such as its format and the program that sent it", NAME_NOTHING, ""},
};

static const char *const tricks[][2] = {
    {"invisible-character", "invisible characters in words"},
    {"look-alike", "letters that imitate others"},
    {"styled-letters", "ornamental letters"},
    {"reversed-text", "text written backwards"},
    {"same-colour", "text in the colour of its background"},
    {"split-word", "words split by markup"},
    {"escaped-letter", "letters written as codes"},
    {"other-alternative", "a second version with other text"},
};

/* What counted under one topic, toward one side. */
typedef struct Finding {
    double weight; /* less what counted toward the other side */
    const char *names[NAMED_MAX];
    size_t count;
} Finding;

/* Sets `name` to what follows the token's kind. */
static size_t topic_of(const char *token, const char **name)
{
    const char *colon = strchr(token, ':');
    *name = colon ? colon + 1 : token;
    g_autofree char *kind = g_strdup_printf(" %.*s: ", colon ? (int)(colon - token) : 0, token);
    size_t i = 0;
    while (*topics[i].kinds && !strstr(topics[i].kinds, kind))
        i++;
    return i;
}

/* A comma, or the "ve" of "we've", would tell the reader nothing. */
static bool is_worth_naming(Naming naming, const char *name)
{
    return naming > NAME_WORDS ||
           (naming == NAME_WORDS && strlen(name) > 2 && g_unichar_isalnum(g_utf8_get_char(name)));
}

static bool is_within(const char *host, const char *domain)
{
    return g_str_has_suffix(host, domain) && strlen(host) > strlen(domain) &&
           host[strlen(host) - strlen(domain) - 1] == '.';
}

/* A link gives a token for its host, and for each domain or network above that. Only hosts are
 * shown. */
static void add_host(Finding *finding, const char *host)
{
    if (!strchr(host, '.') || g_str_has_suffix(host, "."))
        return;
    for (size_t i = 0; i < finding->count; i++) {
        if (is_within(host, finding->names[i]))
            finding->names[i] = host;
        if (finding->names[i] == host || is_within(finding->names[i], host))
            return;
    }
    if (finding->count < NAMED_MAX)
        finding->names[finding->count++] = host;
}

static void append_trick(GString *line, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tricks); i++)
        if (g_str_equal(name, tricks[i][0]))
            name = tricks[i][1];
    for (; *name; name++)
        g_string_append_c(line, *name == '-' ? ' ' : *name);
}

static bool counted(const Topic *topic, const Finding *finding, double total)
{
    if (topic->naming == NAME_NOTHING)
        return finding->weight > NOTABLE_SHARE * total;
    return topic->naming == NAME_SENDER ? finding->weight > 0 : finding->count > 0;
}

static void say_finding(const Topic *topic, const Finding *finding, const char *from)
{
    g_autoptr(GString) line = g_string_new(topic->title);
    if (topic->naming == NAME_SENDER && *from)
        g_string_append_printf(line, ": %s", from);
    for (size_t i = 0; i < finding->count; i++) {
        g_string_append(line, i == 0 ? ": " : ", ");
        if (topic->naming == NAME_TRICKS)
            append_trick(line, finding->names[i]);
        else
            g_string_append(line, finding->names[i]);
    }
    say("  - %s", line->str);
}

/* `side` is 1 for spam, and -1 for good mail. */
static void say_side(const json_t *summary, const json_t *tokens, int side, const char *title)
{
    Finding findings[G_N_ELEMENTS(topics)] = {0};
    double total = 0;
    size_t count = json_array_size(tokens);
    for (size_t i = 0; i < count; i++) {
        const json_t *token = json_array_get(tokens, side < 0 ? count - 1 - i : i);
        double weight = side * number_of(token, "weight");
        const char *name;
        size_t topic = topic_of(text_of(token, "token"), &name);
        Finding *finding = &findings[topic];
        finding->weight += weight;
        total += ABS(weight);
        if (weight <= 0 || !is_worth_naming(topics[topic].naming, name))
            continue;
        if (topics[topic].naming == NAME_HOSTS)
            add_host(finding, name);
        else if (finding->count < NAMED_MAX)
            finding->names[finding->count++] = name;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(topics); i++) {
        if (!counted(&topics[i], &findings[i], total))
            continue;
        if (title) {
            say("%s", "");
            say("%s", g_steal_pointer(&title));
        }
        say_finding(&topics[i], &findings[i], text_of(summary, "from"));
    }
}

void explain_topics(const json_t *summary, const json_t *tokens)
{
    const char *verdict = text_of(summary, "verdict");
    if (flag_of(summary, "gtube") || *text_of(summary, "rule") || g_str_equal(verdict, "untrained"))
        return;
    int first = number_of(summary, "log_odds") < 0 ? -1 : 1;
    for (int side = first, turn = 0; turn < 2; turn++, side = -side)
        say_side(summary, tokens, side, side > 0 ? "Signs of spam:" : "Signs of good mail:");
}
