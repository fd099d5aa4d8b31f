#include "mime/parts.h"

#include "mime/blanks.h"
#include "mime/decoding/charset.h"

enum {
    FIRST_CAPACITY = 1000,
    SLACK = 16 << 10, /* text may run this far over a limit, so that it is seldom moved */
    CUT_UNIT = 4,     /* keeps UTF-16 and UTF-32 aligned */
};

static void free_part(Part *part)
{
    g_free(part->bytes);
    g_free(part);
}

void parts_clear(Parts *parts)
{
    while (parts->count > 0)
        free_part(parts->list[--parts->count]);
}

void parts_begin(Parts *parts, const Content *content, Alternative alternative)
{
    Part *part = g_new(Part, 1);
    *part = (Part){.content = *content, .alternative = alternative};
    parts->list[parts->count++] = part;
}

static size_t part_limit(const Parts *parts, const Part *part)
{
    size_t limit = part->content.kind == CONTENT_HTML ? LIMIT_HTML_BYTES : LIMIT_PLAIN_BYTES;
    size_t share = parts->shares[part->content.is_attachment];
    return share > 0 ? MIN(limit, share) : limit;
}

static void resize(Part *part, size_t capacity)
{
    part->bytes = g_realloc(part->bytes, capacity);
    part->capacity = capacity;
}

static void squeeze(Parts *parts, Part *part)
{
    if (part->unsqueezed == 0 ||
        charset_is_wide(part->content.charset, (Span){part->bytes, part->size}))
        return;
    Squeezed squeezed = blanks_squeeze(part->bytes + part->size - part->unsqueezed,
                                       part->unsqueezed, part->content.kind == CONTENT_HTML);
    part->size -= part->unsqueezed - squeezed.size;
    parts->text_size -= part->unsqueezed - squeezed.size;
    part->unsqueezed = squeezed.open;
}

/* Three quarters of the limit go to the head and the rest to the tail. */
static void cut_middle(Parts *parts, Part *part)
{
    size_t limit = part_limit(parts, part);
    part->is_too_large |= part->size > limit;
    if (!part->is_too_large)
        return;
    parts->oddities |= ODD_TEXT_SIZE;
    squeeze(parts, part);
    if (part->size <= limit)
        return;
    size_t cut = (part->size - limit + CUT_UNIT - 1) / CUT_UNIT * CUT_UNIT;
    part->seam = limit / 4 * 3;
    part->size -= cut;
    memmove(part->bytes + part->seam, part->bytes + part->seam + cut, part->size - part->seam);
    parts->text_size -= cut;
    part->unsqueezed = MIN(part->unsqueezed, part->size - part->seam);
}

static bool is_body_too_large(const Parts *parts)
{
    size_t size = 0;
    for (size_t i = 0; i < parts->count && parts->text_size > LIMIT_BODY_BYTES; i++)
        size += parts->list[i]->content.is_attachment ? 0 : parts->list[i]->size;
    return size > LIMIT_BODY_BYTES;
}

static void fit_limits(Parts *parts)
{
    cut_middle(parts, parts->list[parts->count - 1]);
    for (bool of_body;
         (of_body = is_body_too_large(parts)) || parts->text_size > LIMIT_TEXT_BYTES;) {
        size_t *share = &parts->shares[!of_body];
        *share = (*share > 0 ? *share : LIMIT_HTML_BYTES) / 128 * 112;
        for (size_t i = 0; i < parts->count; i++) {
            cut_middle(parts, parts->list[i]);
            resize(parts->list[i], parts->list[i]->size);
        }
    }
}

void parts_append(Parts *parts, Span text)
{
    Part *part = parts->list[parts->count - 1];
    if (text.size == 0)
        return;
    if (part->size + text.size > part->capacity) {
        if (part->size > part_limit(parts, part) + SLACK / 2 ||
            parts->text_size > LIMIT_TEXT_BYTES + SLACK)
            fit_limits(parts);
        size_t step = CLAMP(part->size * 3, FIRST_CAPACITY, SLACK);
        resize(part, part->size + MAX(step, text.size));
    }
    memcpy(part->bytes + part->size, text.bytes, text.size);
    part->size += text.size;
    part->unsqueezed += text.size;
    parts->text_size += text.size;
}

static size_t worth(const Part *part)
{
    if (part->size > 0 && !part->content.is_attachment)
        return part->size + LIMIT_TEXT_BYTES;
    return part->size + (part->content.filename[0] ? LIMIT_FILENAME_BYTES : 0);
}

static void drop_least(Parts *parts)
{
    size_t least = 0;
    size_t least_worth = SIZE_MAX;
    for (size_t i = LIMIT_PARTS - LIMIT_PARTS / 3; i >= LIMIT_PARTS / 3 && least_worth > 0; i--) {
        if (worth(parts->list[i]) < least_worth) {
            least = i;
            least_worth = worth(parts->list[i]);
        }
    }
    parts->text_size -= parts->list[least]->size;
    free_part(parts->list[least]);
    parts->count--;
    memmove(parts->list + least, parts->list + least + 1, (parts->count - least) * sizeof(Part *));
    parts->oddities |= ODD_PARTS;
}

void parts_end(Parts *parts, bool keep_text)
{
    fit_limits(parts);
    Part *part = parts->list[parts->count - 1];
    if (!keep_text || (part->size > 0 && span_trim((Span){part->bytes, part->size}).size == 0)) {
        parts->text_size -= part->size;
        part->size = part->seam = part->unsqueezed = 0;
    }
    resize(part, part->size);
    if (parts->count > LIMIT_PARTS)
        drop_least(parts);
}
