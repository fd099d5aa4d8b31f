/* The rules of <style> elements. Only a selector of one tag, class or id can hide text. Any other
 * rule, and any that is only for some screens, can only show text, in the elements that it may
 * apply to. */
#pragma once

#include "html/markup.h"
#include "html/style.h"
#include "mime/oddity.h"

/* Starts as all zeros. */
typedef struct Stylesheet {
    GTree *rules; /* the hash of a selector's subject to its rules */
    uint32_t position;
    uint64_t seen; /* the selector_bits of all the elements so far */
} Stylesheet;

void stylesheet_clear(Stylesheet *sheet);

/* `css` is clean (style_clean). `media` is the attribute of that name. */
Oddities stylesheet_add(Stylesheet *sheet, Span css, Span media);

/* `source` is all of the tag. `style` comes with the lineage of the element around this one, and
 * gains the selector_bits of its own tag, classes and id. */
void stylesheet_apply(Stylesheet *sheet, const Markup *tag, Span source, Style *style);
