/* What a start tag holds for its reader: where it leads, and text that is shown in its place. */
#pragma once

#include "html/entities.h"
#include "html/markup.h"

/* Appends each of the tag's targets to `links`, decoded and followed by a NUL. */
void tag_content_add_links(const Markup *tag, Entities *entities, GString *links);

/* The same for each link that the text of a script spells out. The script is not run. */
void tag_content_add_script_links(Span script, GString *links);

/* Appends a line to `labels` for the alt text of an image, or the text on a button or field. */
void tag_content_add_label(const Markup *tag, Entities *entities, GString *labels);
