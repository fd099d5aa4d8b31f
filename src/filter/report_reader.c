#include "filter/report_reader.h"

#include "tokens/tokenizer.h"

void report_reader_clear(ReportReader *reader)
{
    g_clear_pointer(&reader->mail, mail_free);
    g_clear_pointer(&reader->identity, identity_free);
}

void report_reader_feed(ReportReader *reader, const char *bytes, size_t size)
{
    if (!reader->mail)
        *reader = (ReportReader){mail_new(), identity_new()};
    mail_feed(reader->mail, bytes, size);
    identity_feed(reader->identity, bytes, size);
}

void report_reader_finish(ReportReader *reader, Feedback *feedback)
{
    bool is_gtube;
    feedback->tokens = tokenize(reader->mail, NULL, &is_gtube);
    feedback->report.digest = identity_finish(reader->identity);
    feedback->report.reported = g_get_real_time();
    feedback->report.tokenizer = TOKENIZER_VERSION;
    if (is_gtube)
        feedback->outcome = OUTCOME_IGNORED;
    report_reader_clear(reader);
}
