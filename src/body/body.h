/* The text of a message's parts, as its reader sees it. */
#pragma once

#include "html/html.h"
#include "mime/parts.h"

typedef struct BodyVisitor {
    void (*text)(void *context, Span text); /* UTF-8; also the text of HTML */
    void (*html)(void *context, const Html *html);
    /* What a reader is not shown: text, and links as in `Html`. */
    void (*hidden)(void *context, Span text, Span links);
    void *context;
} BodyVisitor;

/* Attachments are read last. */
Oddities body_read(const Parts *parts, const BodyVisitor *visitor);
