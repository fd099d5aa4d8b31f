#include "senders/field_syntax.h"

#include "mime/fields.h"

Span field_cut(Span *rest, const char *separators, char *found)
{
    size_t size = 0;
    for (bool is_bracketed = false; size < rest->size;
         size += fields_item_size(span_skip(*rest, size))) {
        char c = rest->bytes[size];
        if (!is_bracketed && c != '\0' && strchr(separators, c))
            break;
        is_bracketed = c == '<' || (is_bracketed && c != '>');
    }
    if (found)
        *found = (char)(size < rest->size ? rest->bytes[size] : '\0');
    Span first = span_first(*rest, size);
    *rest = span_skip(*rest, size + 1);
    return first;
}

char *field_without_comments(Span text)
{
    GString *copy = g_string_sized_new(text.size);
    while (text.size > 0) {
        size_t size = fields_item_size(text);
        span_append(copy, text.bytes[0] == '(' ? span_of(" ") : span_first(text, size));
        text = span_skip(text, size);
    }
    return g_string_free(copy, FALSE);
}

/* Only what is left open takes in a blank after the end. */
bool field_is_left_open(Span text)
{
    g_autoptr(GString) padded = g_string_new_len(text.bytes, (gssize)text.size);
    g_string_append_c(padded, ' ');
    size_t size = 0;
    while (size < text.size)
        size += fields_item_size(span_skip(span_of_string(padded), size));
    return size > text.size;
}
