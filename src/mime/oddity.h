/* What reading can notice about a message besides its text. Each oddity is one ordinary token. */
#pragma once

typedef enum Oddity {
    ODD_FIELD_SIZE = 1 << 0,
    ODD_HEADER_SIZE = 1 << 1,
    ODD_NESTING = 1 << 2,
    ODD_PARTS = 1 << 3,
    ODD_TEXT_SIZE = 1 << 4,
    ODD_HTML_DEPTH = 1 << 5,
    ODD_HTML_ATTRIBUTES = 1 << 6,
    ODD_STYLE_RULES = 1 << 7,
    ODD_COMBINING_MARKS = 1 << 8,
    ODD_WORD_SIZE = 1 << 9,
    ODD_STRAY_LINE = 1 << 10,
    ODD_BOUNDARY = 1 << 11,
    ODD_INVISIBLE = 1 << 12,
    ODD_LOOKALIKE = 1 << 13,
    ODD_STYLED_LETTERS = 1 << 14,
    ODD_REVERSED = 1 << 15,
    ODD_HIDDEN_TEXT = 1 << 16,
    ODD_TINY_TEXT = 1 << 17,
    ODD_SAME_COLOUR = 1 << 18,
    ODD_SPLIT_WORD = 1 << 19,
    ODD_ESCAPED_LETTER = 1 << 20,
    ODD_ALTERNATIVE = 1 << 21,
} Oddity;

/* Any number of them. */
typedef unsigned Oddities;
