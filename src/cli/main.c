#include "base/error.h"
#include "base/printable.h"
#include "base/protocol.h"
#include "cli/commands.h"
#include "cli/output.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* The options that only some commands take. */
enum {
    MODEL = 1 << 0,
    ATTACHED = 1 << 1,
    MOVED = 1 << 6,
    ALL = 1 << 2,
    STATS = 1 << 3,
    REPAIR = 1 << 4,
    YES = 1 << 5,
    SYNC = 1 << 7,
    PERIOD = 1 << 8,
    REMOVE = 1 << 9,
};

enum { MANY = G_MAXINT };

typedef struct Command {
    const char *name;
    Run *run;
    unsigned options;
    int min_arguments;
    int max_arguments;
    const char *arguments;
    const char *summary;
} Command;

static const Command commands[] = {
    {"spam", run_report, MODEL | ATTACHED | MOVED, 0, MANY, "[PATH...]", "Report messages as spam"},
    {"ham", run_report, MODEL | ATTACHED | MOVED, 0, MANY, "[PATH...]",
     "Report messages as good mail"},
    {"forget", run_forget, MODEL | ATTACHED | PERIOD | YES, 0, MANY, "[PATH...]",
     "Take reports back, by message, by id or by time"},
    {"reports", run_reports, MODEL | PERIOD, 0, 0, "", "List a model's reports"},
    {"allow", run_rule, MODEL | REMOVE, 1, MANY, "SENDER...",
     "Always take mail from an address or @domain as good"},
    {"block", run_rule, MODEL | REMOVE, 1, MANY, "SENDER...",
     "Always take mail from an address or @domain as spam"},
    {"senders", run_senders, MODEL, 0, 0, "", "List the senders that are allowed or blocked"},
    {"sync", run_sync, SYNC, 0, 1, "[MAILDIR]", "Learn from what users did with their mail"},
    {"check", run_check, MODEL, 0, MANY, "[PATH...]", "Score messages"},
    {"explain", run_explain, MODEL | ALL, 0, 1, "[PATH]", "Say why a message gets its verdict"},
    {"filter", run_filter, MODEL, 0, 0, "", "Copy a message from input to output, with headers"},
    {"moved", run_moved, MODEL, 2, MANY, "FROM TO",
     "Report a message as its move between folders suggests"},
    {"stats", run_stats, MODEL | STATS, 0, 0, "",
     "Show what a model has learned, and how well it works"},
    {"export", run_export, MODEL, 0, 0, "", "Write out one model or, for an admin, all"},
    {"reset", run_reset, MODEL | YES, 0, 0, "", "Erase a model"},
    {"eval", run_eval, 0, 0, MANY, "INDEX...",
     "Measure accuracy on labelled mail, without a daemon"},
    {"doctor", run_doctor, 0, 0, 0, "", "Look for mistakes in the set-up, and show their fixes"},
    {"setup", run_setup, 0, 1, 1, "dovecot", "Have Dovecot file spam into Junk and report moves"},
    {"import", run_import, MODEL, 0, 1, "[FILE]", "Add the reports of an export"},
    {"users", run_users, 0, 0, 0, "", "List the models"},
    {"resolve", run_resolve, 0, 1, 1, "ADDRESS", "Show whose model an address leads to"},
    {"reload", run_reload, 0, 0, 0, "", "Read the configuration and alias files again"},
    {"refit", run_refit, MODEL, 0, 0, "", "Weigh the reports of one model, or of all, afresh"},
    {"verify", run_verify, REPAIR, 0, 0, "",
     "Check the database, and its counts against its ledger"},
    {"backup", run_backup, 0, 1, 1, "FILE", "Save a consistent copy of the database"},
};

static char *overview(void)
{
    GString *text = g_string_new("Commands:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        g_string_append_printf(text, "  %-8s %-10s %s\n", commands[i].name, commands[i].arguments,
                               commands[i].summary);
    g_string_append(text, "\nA PATH is a message, an mbox, a Maildir or a folder; without one, "
                          "standard input is read.\n"
                          "See `hamsift COMMAND --help`, and hamsift(1).");
    return g_string_free(text, FALSE);
}

/* The index of the first argument that is neither an option nor an option's value, or `argc`. */
static int find_command_word(int argc, char **argv)
{
    static const char *const with_value[] = {"-s",      "--socket", "-u",     "--user",
                                             "--since", "--until",  "--days", NULL};
    int at = 1;
    while (at < argc && argv[at][0] == '-')
        at += g_strv_contains(with_value, argv[at]) ? 2 : 1;
    return MIN(at, argc);
}

static const Command *find_command(const char *name)
{
    for (size_t i = 0; name && i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(name, commands[i].name))
            return &commands[i];
    return NULL;
}

// clang-format off
#define SWITCH(name, letter, field, help) {name, letter, 0, G_OPTION_ARG_NONE, field, help, NULL}
#define VALUE(name, letter, field, help, what) \
    {name, letter, 0, G_OPTION_ARG_FILENAME, field, help, what}
// clang-format on

static GOptionContext *describe_options(const Command *command, Invocation *to, gboolean *version)
{
    const struct {
        unsigned needs;
        GOptionEntry entry;
    } options[] = {
        {MODEL | SYNC,
         VALUE("user", 'u', &to->user, "Use this login's or address's model", "USER")},
        {MODEL, SWITCH("site", 0, &to->site, "Use the site's model")},
        {ATTACHED, SWITCH("attached", 0, &to->attached, "Take the messages attached to each")},
        {MOVED, SWITCH("moved", 0, &to->moved, "The user moved it into or out of Junk")},
        {ALL, SWITCH("all", 0, &to->all, "Show every token, with its weight and counts")},
        {STATS, VALUE("days", 0, &to->days, "Show verdicts and corrections for so many days", "N")},
        {STATS, SWITCH("prometheus", 0, &to->prometheus, "Print the daemon's metrics")},
        {REPAIR, SWITCH("repair", 0, &to->repair, "Rebuild wrong counts from the ledger")},
        {PERIOD,
         VALUE("since", 0, &to->since, "From then on, such as 2027-01-31 or yesterday", "TIME")},
        {PERIOD, VALUE("until", 0, &to->until, "Up to and including then", "TIME")},
        {REMOVE, SWITCH("remove", 0, &to->remove, "Take the sender's rule away")},
        {YES, SWITCH("yes", 'y', &to->yes, "Do not ask first")},
        {SYNC, SWITCH("dovecot", 0, &to->dovecot, "Read through doveadm; without -u, all users")},
        {SYNC, SWITCH("dry-run", 0, &to->dry_run, "Only show what would be learned")},
        {0, VALUE("socket", 's', &to->socket, "In place of " CONTROL_SOCKET_DEFAULT, "SOCKET")},
        {0, SWITCH("json", 0, &to->json, "Print one JSON object per line")},
        {0, SWITCH("version", 'V', version, "Show the version")},
    };
    g_autofree char *usage =
        command ? g_strjoin(" ", command->name, command->arguments, NULL) : g_strdup("COMMAND");
    g_autofree char *summary = command ? g_strconcat(command->summary, ".", NULL) : overview();
    GOptionContext *context = g_option_context_new(usage);
    g_option_context_set_summary(context, summary);
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        if (options[i].needs == 0 || (command && command->options & options[i].needs))
            g_option_context_add_main_entries(context, (GOptionEntry[]){options[i].entry, {0}},
                                              NULL);
    return context;
}

static bool check_usage(const Command *command, const Invocation *invocation, GError **error)
{
    int count = (int)g_strv_length(invocation->arguments);
    if (count > 0 && command->max_arguments == 0 && (invocation->since || invocation->until))
        return fail(error, EX_USAGE, "a time with blanks in it needs quotes");
    if (count > 0 && command->max_arguments == 0)
        return fail(error, EX_USAGE, "%s takes no argument%s", command->name,
                    command->options & MODEL ? "; name a user with -u" : "");
    if (count < command->min_arguments || count > command->max_arguments)
        return fail(error, EX_USAGE, "usage: hamsift %s [OPTION...] %s", command->name,
                    command->arguments);
    if (invocation->user && invocation->site)
        return fail(error, EX_USAGE, "give either -u or --site, not both");
    return !invocation->user || g_utf8_validate(invocation->user, -1, NULL) ||
           fail(error, EX_USAGE, "the user's name is not UTF-8");
}

/* eval has options of its own, so it gets every argument that follows its name. */
static int hand_over(const Command *command, char **argv, int word, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, argv[0]);
    for (int i = 1; argv[i]; i++)
        if (i > word || g_str_equal(argv[i], "--json"))
            g_strv_builder_add(builder, argv[i]);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    return command->run(&(Invocation){.arguments = arguments}, error);
}

static bool asks_for_version(char **argv)
{
    const char *const *words = (const char *const *)argv;
    return g_strv_contains(words, "--version") || g_strv_contains(words, "-V");
}

/* What GLib left of `argv`, less the command. It leaves a "--" if a dash comes after that. */
static char **take_arguments(int argc, char **argv)
{
    char **arguments = g_new0(char *, (size_t)argc);
    for (int i = 1, count = 0, words = 0, dashes = 0; i < argc; i++)
        if (g_str_equal(argv[i], "--") ? dashes++ > 0 : words++ > 0)
            arguments[count++] = argv[i];
    return arguments;
}

/* Returns whether there is a command to run. */
static bool read_command_line(const Command *command, int argc, char **argv, Invocation *invocation,
                              GError **error)
{
    gboolean shows_version = FALSE;
    g_autoptr(GOptionContext) context = describe_options(command, invocation, &shows_version);
    g_autoptr(GError) misuse = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &misuse))
        return fail(error, EX_USAGE, "%s; see hamsift%s%s --help", misuse->message,
                    command ? " " : "", command ? command->name : "");
    if (shows_version) {
        say("hamsift " PACKAGE_VERSION);
        return false;
    }
    if (!command)
        return fail(error, EX_USAGE, "no command; see hamsift --help");
    invocation->command = command->name;
    invocation->arguments = take_arguments(argc, argv);
    if (!invocation->socket) {
        const char *named = g_getenv("HAMSIFT_SOCKET");
        invocation->socket = g_strdup(named && *named ? named : CONTROL_SOCKET_DEFAULT);
    }
    return check_usage(command, invocation, error);
}

/* The command that someone gave as an option, as other filters take it; or NULL. */
static const Command *find_dashed_command(char **argv)
{
    const Command *command = NULL;
    for (char **word = argv + 1; *word && !command; word++)
        command = **word == '-' ? find_command(*word + strspn(*word, "-")) : NULL;
    return command;
}

static int run(int argc, char **argv, Invocation *invocation, GError **error)
{
    int word = find_command_word(argc, argv);
    const Command *command = find_command(argv[word]);
    if (command && command->run == run_eval && !asks_for_version(argv))
        return hand_over(command, argv, word, error);
    const Command *dashed = command ? NULL : find_dashed_command(argv);
    if (dashed)
        return fail(error, EX_USAGE, "%s is a command, so write it without dashes: hamsift %s%s%s",
                    dashed->name, dashed->name, *dashed->arguments ? " " : "", dashed->arguments);
    if (!command && word < argc)
        return fail(error, EX_USAGE, "unknown command \"%s\"; see hamsift --help", argv[word]);
    if (read_command_line(command, argc, argv, invocation, error) && command)
        return command->run(invocation, error);
    if (*error && command && command->run == run_filter)
        filter_survive_misuse(error);
    return EX_OK;
}

int main(int argc, char **argv)
{
    g_set_print_handler(print_as_is);
    Invocation invocation = {0};
    g_autoptr(GError) error = NULL;
    int exit_code = run(argc, argv, &invocation, &error);
    g_free(invocation.arguments);
    g_free(invocation.socket);
    g_free(invocation.user);
    g_free(invocation.days);
    g_free(invocation.since);
    g_free(invocation.until);
    if ((fflush(stdout) != 0 || ferror(stdout)) && !error)
        fail(&error, EX_IOERR, "writing the output: %s", g_strerror(errno));
    if (!error)
        return exit_code;
    complain("%s", error->message);
    return error->code;
}
