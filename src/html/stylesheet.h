/* The rules of <style> elements. Only a selector of one tag, class or id can hide text. Any other
 * rule, and any under @media, may or may not apply, so it can only show text. */
#pragma once

#include "html/markup.h"
#include "html/style.h"
#include "mime/oddity.h"

/* Starts as all zeros. */
typedef struct Stylesheet {
    GTree *rules; /* the hash of a selector to its Style */
    uint32_t position;
} Stylesheet;

void stylesheet_clear(Stylesheet *sheet);

/* `css` is clean (style_clean). `certain` is false if it is only for some media. */
Oddities stylesheet_add(Stylesheet *sheet, Span css, bool certain);

void stylesheet_apply(const Stylesheet *sheet, const Markup *tag, Style *style);
