#include "eval/corpus.h"

#include "base/error.h"
#include "base/mail_files.h"
#include "base/printable.h"
#include "base/textfile.h"
#include "filter/report_reader.h"

#include <math.h>
#include <string.h>

Labels *labels_new(void)
{
    Labels *labels = g_ptr_array_new_with_free_func(g_free);
    for (Label label = 0; label < LABEL_COUNT; label++)
        g_ptr_array_add(labels, g_strdup(label_names[label]));
    return labels;
}

static void measure(const char *bytes, size_t size, double *measures)
{
    for (size_t i = 0; i < size; i++) {
        measures[MEASURE_LINKS] += size - i >= 3 && memcmp(bytes + i, "://", 3) == 0;
        measures[MEASURE_CAPITALS] += g_ascii_isupper(bytes[i]);
        measures[MEASURE_DIGITS] += g_ascii_isdigit(bytes[i]);
        measures[MEASURE_PUNCTUATION] += g_ascii_ispunct(bytes[i]);
    }
    measures[MEASURE_LENGTH] = log1p((double)size);
    measures[MEASURE_LINKS] = log1p(measures[MEASURE_LINKS]);
    for (Measure share = MEASURE_CAPITALS; share < MEASURE_COUNT; share++)
        measures[share] /= (double)MAX(size, 1);
}

static Sample *sample_new(unsigned label, const char *bytes, size_t size)
{
    Sample *sample = g_new(Sample, 1);
    *sample = (Sample){.label = label, .size = size};
    ReportReader reader = {0};
    report_reader_feed(&reader, bytes, size);
    report_reader_finish(&reader, &sample->feedback);
    measure(bytes, size, sample->measures);
    return sample;
}

static void sample_free(void *sample)
{
    feedback_clear(&((Sample *)sample)->feedback);
    g_free(sample);
}

static bool find_label(Labels *labels, const char *word, bool is_binary, unsigned *label,
                       GError **error)
{
    g_autofree char *valid = printable(word);
    g_autofree char *name = g_utf8_strdown(valid, -1);
    bool is_known = g_ptr_array_find_with_equal_func(labels, name, g_str_equal, label);
    if (is_known)
        return true;
    if (is_binary)
        return fail(error, EX_DATAERR,
                    "the label \"%s\" is neither spam nor ham; other labels need a test index and "
                    "a --method other than margin",
                    word);
    if (labels->len == LABEL_COUNT + LABELS_MAX)
        return fail(error, EX_DATAERR, "more than %d labels besides spam and ham", LABELS_MAX);
    *label = labels->len;
    g_ptr_array_add(labels, g_steal_pointer(&name));
    return true;
}

/* `line` has no space at either end. */
static Sample *read_entry(const char *folder, char *line, Labels *labels, bool is_binary,
                          GError **error)
{
    char *gap = line + strcspn(line, " \t");
    if (!*gap) {
        fail(error, EX_DATAERR, "expected a label and then a path");
        return NULL;
    }
    *gap = '\0';
    unsigned label;
    if (!find_label(labels, line, is_binary, &label, error))
        return NULL;
    const char *name = g_strchug(gap + 1);
    g_autofree char *path = g_build_filename(g_path_is_absolute(name) ? "" : folder, name, NULL);
    g_autofree char *bytes = NULL;
    g_autoptr(GError) cause = NULL;
    size_t size;
    if (g_file_get_contents(path, &bytes, &size, &cause))
        return sample_new(label, bytes, size);
    fail(error, EX_NOINPUT, "%s", cause->message);
    return NULL;
}

Corpus *corpus_read_index(const char *path, Labels *labels, bool is_binary, GError **error)
{
    g_auto(GStrv) lines = textfile_read_lines(path, error);
    if (!lines)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GPtrArray) corpus = g_ptr_array_new_with_free_func(sample_free);
    for (size_t i = 0; lines[i]; i++) {
        char *line = g_strstrip(lines[i]);
        if (*line == '\0' || *line == '#')
            continue;
        Sample *sample = read_entry(folder, line, labels, is_binary, error);
        if (!sample) {
            g_prefix_error(error, "%s:%zu: ", path, i + 1);
            return NULL;
        }
        g_ptr_array_add(corpus, sample);
    }
    if (corpus->len > 0)
        return g_steal_pointer(&corpus);
    fail(error, EX_DATAERR, "%s lists no messages", path);
    return NULL;
}

typedef struct Walk {
    Corpus *corpus;
    Label label;
    int problem; /* the code of the last one */
} Walk;

static bool take_message(void *context, G_GNUC_UNUSED const char *name, const char *bytes,
                         size_t size)
{
    Walk *walk = context;
    g_ptr_array_add(walk->corpus, sample_new(walk->label, bytes, size));
    return true;
}

static void warn(void *context, const GError *error)
{
    g_autofree char *text = printable(error->message);
    g_printerr("hamsift eval: left out %s\n", text);
    ((Walk *)context)->problem = error->code;
}

static int by_digest(const void *left, const void *right)
{
    return memcmp(&(*(Sample *const *)left)->feedback.report.digest,
                  &(*(Sample *const *)right)->feedback.report.digest, sizeof(Digest));
}

/* The digest shuffles the messages. A second copy of one would follow the first at once, and be
 * too easy, so it is left out. */
static void mix(Corpus *corpus)
{
    g_ptr_array_sort(corpus, by_digest);
    guint kept = 0;
    for (guint i = 0; i < corpus->len; i++) {
        void *sample = g_steal_pointer(&corpus->pdata[i]);
        if (kept > 0 && by_digest(&sample, &corpus->pdata[kept - 1]) == 0)
            sample_free(sample);
        else
            corpus->pdata[kept++] = sample;
    }
    corpus->len = kept;
}

Corpus *corpus_read_mailboxes(char **const paths[LABEL_COUNT], GError **error)
{
    g_autoptr(GPtrArray) corpus = g_ptr_array_new_with_free_func(sample_free);
    for (Label label = 0; label < LABEL_COUNT; label++) {
        for (char **path = paths[label]; *path; path++) {
            guint before = corpus->len;
            Walk walk = {corpus, label, EX_DATAERR};
            MailFileSkips skips = {0};
            mail_files_walk(*path, &(MailFileVisitor){take_message, warn, &walk, &skips});
            if (skips.deleted > 0)
                g_printerr("hamsift eval: left out %zu marked as deleted\n", skips.deleted);
            if (corpus->len == before) {
                fail(error, walk.problem, "found no messages in %s", *path);
                return NULL;
            }
        }
    }
    mix(corpus);
    return g_steal_pointer(&corpus);
}
