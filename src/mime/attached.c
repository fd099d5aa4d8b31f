#include "mime/attached.h"

#include "mime/splitter.h"

struct Attached {
    const AttachedVisitor *visitor;
    Splitter *splitter;
    bool has_bytes;
};

static PartUse begin_part(void *context G_GNUC_UNUSED, const Content *content,
                          Alternative alternative G_GNUC_UNUSED)
{
    return content->kind == CONTENT_MESSAGE ? PART_DECODE : PART_SKIP;
}

static void take_body(void *context, Span decoded)
{
    Attached *attached = context;
    if (!attached->has_bytes && span_trim_start(decoded).size == 0)
        return;
    attached->has_bytes = true;
    attached->visitor->bytes(attached->visitor->context, decoded.bytes, decoded.size);
}

static void end_part(void *context, bool was_preamble G_GNUC_UNUSED)
{
    Attached *attached = context;
    if (attached->has_bytes)
        attached->visitor->end(attached->visitor->context);
    attached->has_bytes = false;
}

Attached *attached_new(const AttachedVisitor *visitor)
{
    static const SplitterVisitor parts = {NULL, begin_part, take_body, end_part};
    Attached *attached = g_new0(Attached, 1);
    attached->visitor = visitor;
    attached->splitter = splitter_new(&parts, attached);
    return attached;
}

void attached_free(Attached *attached)
{
    if (!attached)
        return;
    splitter_free(attached->splitter);
    g_free(attached);
}

void attached_feed(Attached *attached, const char *bytes, size_t size)
{
    splitter_feed(attached->splitter, (Span){bytes, size});
}

void attached_finish(Attached *attached)
{
    splitter_finish(attached->splitter);
}
