#include "text/body.h"

#include "text/alternative.h"
#include "text/part_text.h"

typedef struct Body {
    const BodyVisitor *visitor;
    Oddities oddities;
    unsigned alternative; /* that `shown` belongs to */
    Html shown;
} Body;

static void forget_shown(Body *body)
{
    if (body->shown.text)
        html_clear(&body->shown);
    body->shown = (Html){0};
}

static void read_html(Body *body, const Part *part, const PartText *text)
{
    forget_shown(body);
    body->shown = html_read(text->pieces[0], text->pieces[1]);
    body->alternative = part->alternative;
    body->oddities |= body->shown.oddities;
    body->visitor->text(body->visitor->context, span_of_string(body->shown.text));
    body->visitor->html(body->visitor->context, &body->shown);
}

static void read_plain(Body *body, const Part *part, const PartText *text)
{
    bool replaced = part->alternative != 0 && part->alternative == body->alternative;
    for (size_t i = 0; i < G_N_ELEMENTS(text->pieces) && text->pieces[i].size > 0; i++) {
        if (replaced && alternative_differs(text->pieces[i], span_of_string(body->shown.text)))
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
    forget_shown(&body);
    return body.oddities;
}
