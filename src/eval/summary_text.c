#include "bayes/score.h"
#include "eval/summary.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { NAME_WIDTH = 12, CELL_WIDTH = 8, BAR_WIDTH = 20 };

static int width_of(const LabelFigures *label)
{
    return MAX(CELL_WIDTH, (int)strlen(label->name));
}

static void print_percent(double percent, int width, int decimals)
{
    if (isnan(percent))
        printf("%*s", width + 1, "n/a");
    else
        printf("%*.*f%%", width, decimals, percent);
}

static void print_confusion(const Summary *summary)
{
    int name_width = NAME_WIDTH;
    for (unsigned label = 0; label < summary->label_count; label++)
        name_width = MAX(name_width, width_of(&summary->labels[label]));
    printf("\nConfusion matrix: a row for each true label, a column for the most probable\n");
    printf("%*s", name_width, "");
    for (unsigned label = 0; label < summary->label_count; label++)
        if (summary_has_label(summary, label))
            printf(" %*s", width_of(&summary->labels[label]), summary->labels[label].name);
    printf("   precision  recall      F1\n");
    for (unsigned label = 0; label < summary->label_count; label++) {
        const LabelFigures *row = &summary->labels[label];
        if (!summary_has_label(summary, label))
            continue;
        printf("%-*s", name_width, row->name);
        for (unsigned column = 0; column < summary->label_count; column++)
            if (summary_has_label(summary, column))
                printf(" %*u", width_of(&summary->labels[column]), row->choices[column]);
        printf("%12.4f%8.4f%8.4f\n", row->precision, row->recall, row->f1);
    }
    printf("\naccuracy   %.4f\n", summary->accuracy);
    const char *scope = summary->is_binary ? "of spam" : "mean over the labels";
    printf("precision  %.4f  (%s)\n", summary->precision, scope);
    printf("recall     %.4f\nF1         %.4f\n", summary->recall, summary->f1);
}

/* Any count above zero shows. */
static void print_bar(const char *range, unsigned count, unsigned most)
{
    printf("  %-*s%*u ", NAME_WIDTH, range, CELL_WIDTH, count);
    for (unsigned i = 0; (uint64_t)i * most < (uint64_t)count * 2 * BAR_WIDTH; i++)
        putchar('#');
    putchar('\n');
}

typedef char *Namer(unsigned bin);

static char *name_score_bin(unsigned bin)
{
    return g_strdup_printf("%.1f to %.1f", (double)bin / SCORE_BINS, (bin + 1.0) / SCORE_BINS);
}

static char *name_length_bin(unsigned bin)
{
    size_t bytes = summary_length_of_bin(bin);
    return bytes < 1024 ? g_strdup_printf("from %zu B", bytes)
                        : g_strdup_printf("from %zu KB", bytes / 1024);
}

static void print_histogram(const unsigned *counts, unsigned first, unsigned end, Namer *name)
{
    unsigned most = 0;
    for (unsigned bin = first; bin < end; bin++)
        most = MAX(most, counts[bin]);
    for (unsigned bin = first; bin < end; bin++) {
        g_autofree char *range = name(bin);
        print_bar(range, counts[bin], most);
    }
}

static void print_histograms(const Summary *summary)
{
    for (Label label = 0; summary->is_binary && label < LABEL_COUNT; label++) {
        printf("\nScores of %s\n", label_names[label]);
        print_histogram(summary->labels[label].scores, 0, SCORE_BINS, name_score_bin);
    }
    for (unsigned label = 0; label < summary->label_count; label++) {
        const LabelFigures *figures = &summary->labels[label];
        if (figures->messages == 0)
            continue;
        unsigned first = 0;
        unsigned end = LENGTH_BINS;
        while (figures->lengths[first] == 0)
            first++;
        while (figures->lengths[end - 1] == 0)
            end--;
        printf("\nMessage lengths of %s\n", figures->name);
        print_histogram(figures->lengths, first, end, name_length_bin);
    }
}

static void print_thresholds(const Summary *summary)
{
    printf("\nthreshold       ham flagged       spam missed\n");
    for (const Cutoff *cutoff = summary->cutoffs; cutoff < summary->cutoffs + CUTOFFS; cutoff++) {
        printf("%-9g", cutoff->threshold);
        for (Label label = 0; label < LABEL_COUNT; label++) {
            printf("%9u", cutoff->errors[label]);
            print_percent(cutoff->percent[label], CELL_WIDTH, 2);
        }
        puts(cutoff->threshold == THRESHOLDS_DEFAULT.spam ? "  (default)" : "");
    }
    printf("\nFor hamsift.conf, aiming to flag at most 1 ham in 1,000:\n");
    printf("thresholds = { spam = %g; ham = %g; };\n", summary->advice.spam, summary->advice.ham);
}

void summary_print_text(const Summary *summary, const char *method)
{
    printf("Method %s, %u messages.\n", method, summary->messages);
    if (summary->untrained > 0)
        printf("%u more are left out: they came before the model had %d reports of each label.\n",
               summary->untrained, SCORE_MIN_REPORTS);
    if (!summary->is_trained)
        printf("The daemon would give no verdicts yet: it needs %d reports of each label.\n",
               SCORE_MIN_REPORTS);
    print_confusion(summary);
    if (summary->is_binary) {
        printf("1-ROCA     ");
        print_percent(summary->roc_area_above, 0, 4);
        printf(" (how often a ham outranks a spam)\n");
    }
    print_histograms(summary);
    if (summary->is_binary)
        print_thresholds(summary);
}
