/* SVG and XHTML, which a browser reads by the rules of XML. */
#pragma once

#include "base/span.h"

/* Appends HTML that has the same text and links as `xml`. */
void xml_to_html(Span xml, GString *html);
