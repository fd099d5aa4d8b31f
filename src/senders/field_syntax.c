#include "senders/field_syntax.h"

/* The length of the quoted string or comment that `text` starts with, or 1 for any other byte. One
 * that is not closed goes on to the end. */
static size_t item_size(Span text)
{
    char opening = text.bytes[0];
    if (opening != '"' && opening != '(')
        return 1;
    size_t size = 1;
    for (int depth = 1; depth > 0 && size < text.size; size++) {
        char c = text.bytes[size];
        if (c == '\\')
            size++;
        else if (opening == '"')
            depth -= c == '"';
        else
            depth += (c == '(') - (c == ')');
    }
    return MIN(size, text.size);
}

Span field_cut(Span *rest, const char *separators, char *found)
{
    size_t size = 0;
    for (bool is_bracketed = false; size < rest->size; size += item_size(span_skip(*rest, size))) {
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
        size_t size = item_size(text);
        span_append(copy, text.bytes[0] == '(' ? span_of(" ") : span_first(text, size));
        text = span_skip(text, size);
    }
    return g_string_free(copy, FALSE);
}
