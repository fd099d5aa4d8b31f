/* hamsift eval: measures the classifier on labelled mail, without a daemon. */
#include "base/error.h"
#include "base/printable.h"
#include "eval/summary.h"
#include "tokens/tokenizer.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>

/* In the order of `Method` and `Form`. */
static const char *const methods[] = {"margin", "multinomial", "boolean",
                                      "tfidf",  "gaussian",    NULL};
/* In the order of `Reporting`. */
static const char *const feedbacks[] = {"all", "errors", "spam", NULL};

typedef struct Options {
    char *method_name;
    char *feedback_name;
    char *site;
    char **mailboxes[LABEL_COUNT];
    char **indexes;
    gboolean wants_scores;
    gboolean wants_json;

    unsigned method;
    unsigned feedback;
    bool may_be_baseline; /* only then may there be other labels than spam and ham */
} Options;

static void options_clear(Options *options)
{
    g_free(options->method_name);
    g_free(options->feedback_name);
    g_free(options->site);
    g_strfreev(options->mailboxes[LABEL_HAM]);
    g_strfreev(options->mailboxes[LABEL_SPAM]);
    g_strfreev(options->indexes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static bool parse_options(Options *options, char **argv, GError **error)
{
    const GOptionEntry entries[] = {
        {"spam", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->mailboxes[LABEL_SPAM],
         "An mbox, Maildir or folder of spam, instead of an index", "PATH"},
        {"ham", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->mailboxes[LABEL_HAM],
         "The same for good mail; both can be repeated", "PATH"},
        {"method", 0, 0, G_OPTION_ARG_FILENAME, &options->method_name,
         "margin (default), multinomial, boolean, tfidf or gaussian", "METHOD"},
        {"feedback", 0, 0, G_OPTION_ARG_FILENAME, &options->feedback_name,
         "Learn all (default), errors and unsure mail, or missed spam", "all|errors|spam"},
        {"site", 0, 0, G_OPTION_ARG_FILENAME, &options->site,
         "Measure a user's model on top of a site model trained on this", "INDEX"},
        {"scores", 0, 0, G_OPTION_ARG_NONE, &options->wants_scores,
         "Print only LABEL VERDICT LOG-ODDS for each message", NULL},
        {"json", 0, 0, G_OPTION_ARG_NONE, &options->wants_json, "Print the figures as JSON", NULL},
        {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options->indexes, NULL,
         "[INDEX [TEST_INDEX]]"},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_set_summary(
        context, "Measures the filter on labelled mail. It needs no daemon and changes nothing.\n\n"
                 "An index has a line for each message: spam or ham, then a path relative to the\n"
                 "index. Starting from an empty model, each message is scored and then learned.\n"
                 "With TEST_INDEX, INDEX is learned and TEST_INDEX is scored. The methods tfidf\n"
                 "and gaussian need that, and with it all but margin take any labels.");
    g_auto(GStrv) arguments = g_strdupv(argv);
    g_autoptr(GError) cause = NULL;
    return g_option_context_parse_strv(context, &arguments, &cause) ||
           fail(error, EX_USAGE, "%s", cause->message);
}

/* The first of `names` is the default. */
static bool find_name(const char *option, const char *name, const char *const *names,
                      unsigned *number, GError **error)
{
    for (*number = 0; names[*number]; ++*number)
        if (!name || g_ascii_strcasecmp(name, names[*number]) == 0)
            return true;
    g_autofree char *known = g_strjoinv(", ", (char **)names);
    return fail(error, EX_USAGE, "%s \"%s\" is not one of: %s", option, name, known);
}

static bool check_options(Options *options, GError **error)
{
    if (!find_name("--method", options->method_name, methods, &options->method, error) ||
        !find_name("--feedback", options->feedback_name, feedbacks, &options->feedback, error))
        return false;
    guint indexes = options->indexes ? g_strv_length(options->indexes) : 0;
    int mailboxes = !!options->mailboxes[LABEL_HAM] + !!options->mailboxes[LABEL_SPAM];
    if (indexes > 2 || mailboxes != (indexes == 0 ? 2 : 0))
        return fail(error, EX_USAGE, "give INDEX [TEST_INDEX], or --spam PATH --ham PATH");
    if (options->wants_scores && options->wants_json)
        return fail(error, EX_USAGE, "give --scores or --json, not both");
    options->may_be_baseline = options->method != METHOD_MARGIN && indexes == 2 && !options->site &&
                               options->feedback == REPORTING_ALL;
    if (options->method >= FORM_TFIDF && !options->may_be_baseline)
        return fail(error, EX_USAGE, "%s needs a test index, and takes no --site or --feedback",
                    methods[options->method]);
    return true;
}

/* Mail without a verdict is delivered, as unsure mail is. */
static void print_scores(const GArray *predictions, const Labels *labels)
{
    for (guint i = 0; i < predictions->len; i++) {
        const Prediction *prediction = &g_array_index(predictions, Prediction, i);
        Verdict verdict =
            prediction->verdict == VERDICT_UNTRAINED ? VERDICT_UNSURE : prediction->verdict;
        const char *gold = labels->pdata[prediction->sample->label];
        const char *choice = labels->pdata[prediction->choice];
        printf("%s %s %.17g\n", gold, labels->len == LABEL_COUNT ? verdict_names[verdict] : choice,
               prediction->log_odds);
    }
}

static bool print_results(const Options *options, const GArray *predictions, const Labels *labels,
                          GError **error)
{
    g_autofree Summary *summary = summary_new(predictions, labels);
    if (options->wants_scores)
        print_scores(predictions, labels);
    else if (options->wants_json)
        summary_print_json(summary, methods[options->method]);
    else
        summary_print_text(summary, methods[options->method]);
    return (fflush(stdout) == 0 && !ferror(stdout)) ||
           fail(error, EX_IOERR, "cannot write the results: %s", g_strerror(errno));
}

/* Does nothing without a `path`. */
static bool read_index(const Options *options, const char *path, Labels *labels, Corpus **corpus,
                       GError **error)
{
    return !path || (*corpus = corpus_read_index(path, labels, !options->may_be_baseline, error));
}

static bool evaluate(const Options *options, GError **error)
{
    g_autoptr(GPtrArray) labels = labels_new();
    g_autoptr(GPtrArray) site = NULL;
    g_autoptr(GPtrArray) training = NULL;
    g_autoptr(GPtrArray) test = NULL;
    if (!options->indexes)
        training = corpus_read_mailboxes(options->mailboxes, error);
    else if (!read_index(options, options->indexes[0], labels, &training, error) ||
             !read_index(options, options->indexes[1], labels, &test, error))
        return false;
    if (!training || !read_index(options, options->site, labels, &site, error))
        return false;
    Trial trial = {site, training, test, options->feedback};
    bool is_baseline = options->method >= FORM_TFIDF || labels->len > LABEL_COUNT;
    g_autoptr(GArray) predictions = is_baseline
                                        ? trial_run_baseline(&trial, options->method, labels)
                                        : trial_run(&trial, options->method, error);
    return predictions && print_results(options, predictions, labels, error);
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    g_set_prgname("hamsift eval");
    tokenizer_init();
    g_auto(Options) options = {0};
    g_autoptr(GError) error = NULL;
    if (parse_options(&options, argv, &error) && check_options(&options, &error) &&
        evaluate(&options, &error))
        return EX_OK;
    g_autofree char *text = printable(error->message);
    fprintf(stderr, "hamsift eval: %s\n", text);
    return error->code;
}
