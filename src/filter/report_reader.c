#include "filter/report_reader.h"

#include "mime/kept_mail.h"

void report_reader_clear(ReportReader *reader)
{
    g_clear_pointer(&reader->mail, mail_free);
    g_clear_pointer(&reader->identity, identity_free);
    g_clear_pointer(&reader->marks, filter_marks_free);
    reader->is_unwrapped = false;
}

static void take(ReportReader *reader, const char *bytes, size_t size)
{
    mail_feed(reader->mail, bytes, size);
    identity_feed(reader->identity, bytes, size);
}

static void take_original(void *context, const char *bytes, size_t size)
{
    ReportReader *reader = context;
    if (!reader->is_unwrapped) {
        mail_free(reader->mail);
        identity_free(reader->identity);
        *reader = (ReportReader){mail_new(), identity_new(), reader->marks, reader->bytes, true};
    }
    take(reader, bytes, size);
}

void report_reader_feed(ReportReader *reader, const char *bytes, size_t size)
{
    if (!reader->mail)
        *reader = (ReportReader){mail_new(), identity_new(),
                                 .marks = filter_marks_new(take_original, reader)};
    reader->bytes += size;
    filter_marks_feed(reader->marks, bytes, size);
    if (!reader->is_unwrapped)
        take(reader, bytes, size);
}

static Verdict verdict_named(const char *name)
{
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (g_strcmp0(name, verdict_names[verdict]) == 0)
            return verdict;
    return VERDICT_UNSCANNED;
}

static void identify(ReportReader *reader, Feedback *feedback)
{
    const char *verdict = filter_marks_finish(reader->marks);
    Kept kept = mail_finish(reader->mail);
    feedback->arrival = (Arrival){kept.id_hash, verdict_named(verdict), verdict != NULL,
                                  kept.is_flagged || reader->is_unwrapped};
    feedback->report.digest = identity_finish(reader->identity);
    feedback->report.reported = g_get_real_time();
}

Verdict report_reader_end(ReportReader *reader, Feedback *feedback)
{
    identify(reader, feedback);
    learning_tokenize(feedback, reader->mail);
    return feedback->arrival.verdict;
}

void report_reader_hand_over(ReportReader *reader, Feedback *feedback)
{
    identify(reader, feedback);
    feedback->mail = g_steal_pointer(&reader->mail);
    feedback->bytes = reader->bytes;
    report_reader_clear(reader);
}

void report_reader_finish(ReportReader *reader, Feedback *feedback)
{
    report_reader_end(reader, feedback);
    report_reader_clear(reader);
}
