#include "body/body.h"

#include "body/alternative.h"
#include "body/part_text.h"

typedef struct Body {
    const BodyVisitor *visitor;
    Oddities oddities;
    unsigned alternative; /* that `shown` belongs to, or 0 */
    ShownWords *shown;
} Body;

static void read_html(Body *body, const Part *part, const PartText *text)
{
    g_auto(Html) html = html_read(text->pieces[0], text->pieces[1]);
    body->oddities |= html.oddities;
    body->visitor->text(body->visitor->context, span_of_string(html.text));
    body->visitor->html(body->visitor->context, &html);
    if (part->alternative != 0 && part->alternative != body->alternative) {
        g_free(body->shown);
        body->shown = alternative_note_shown(span_of_string(html.text));
        body->alternative = part->alternative;
    }
}

static void read_plain(Body *body, const Part *part, const PartText *text)
{
    bool replaced = part->alternative != 0 && part->alternative == body->alternative;
    for (size_t i = 0; i < G_N_ELEMENTS(text->pieces) && text->pieces[i].size > 0; i++) {
        if (replaced && alternative_differs(text->pieces[i], body->shown))
            body->oddities |= ODD_ALTERNATIVE;
        else
            body->visitor->text(body->visitor->context, text->pieces[i]);
    }
}

/* Backwards, because the alternative that is shown comes last (RFC 2046, 5.1.4). */
Oddities body_read(const Parts *parts, const BodyVisitor *visitor)
{
    Body body = {.visitor = visitor};
    for (size_t i = parts->count; i-- > 0;) {
        const Part *part = parts->list[i];
        if (part->size == 0)
            continue;
        g_auto(PartText) text = part_text_decode(part);
        if (part->content.kind == CONTENT_HTML)
            read_html(&body, part, &text);
        else
            read_plain(&body, part, &text);
    }
    g_free(body.shown);
    return body.oddities;
}
