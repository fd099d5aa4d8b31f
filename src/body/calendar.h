/* An invitation (iCalendar, RFC 5545) as a calendar program shows it. */
#pragma once

#include "base/span.h"

/* Appends `bytes` without the folds in their lines. A fold may lie inside a character. */
void calendar_unfold(Span bytes, GString *out);

/* Appends the titles, descriptions, places and links of an unfolded calendar, as HTML. Dates and
 * identifiers are left out. A line that is no property is kept as it is. */
void calendar_to_html(Span calendar, GString *html);
