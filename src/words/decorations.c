#include "words/decorations.h"

#include <unicode/uloc.h>

enum {
    FIRST_ACCENT = 0x300,
    LAST_ACCENT = 0x331, /* lines under and through a letter follow */
    FLAG_A = 0x1f1e6,
    FLAG_LETTER_BYTES = 4,
    LETTERS = 26,
};

/* The letter that `text` starts with, if it is one that flags are made of; else 0. */
static char flag_letter(Span text)
{
    gunichar index = text.size > 0 ? g_utf8_get_char(text.bytes) - FLAG_A : LETTERS;
    return (char)(index < LETTERS ? 'A' + index : 0);
}

/* Two such letters make a flag. One alone, or several that are not all countries, are a word. */
static FlagRun survey_flags(Span rest)
{
    bool are_countries = true;
    size_t count = 0;
    char locale[] = "und_XX";
    for (char letter; (letter = flag_letter(rest)); rest = span_skip(rest, FLAG_LETTER_BYTES)) {
        locale[strlen("und_") + count++ % 2] = letter;
        are_countries = are_countries && (count % 2 == 1 || *uloc_getISO3Country(locale));
    }
    return (FlagRun){rest.bytes, count % 2 == 1 || (count > 2 && !are_countries)};
}

UChar32 decorations_plain_letter(FlagRun *flags, UChar32 c, Span rest)
{
    /* The "A" of the alphabets in brackets, and white on black, which NFKC leaves unreadable. */
    static const UChar32 alphabets[] = {0x249c, 0x1f110, 0x1f150, 0x1f170};
    if (c < alphabets[0])
        return 0;
    for (size_t i = 0; i < G_N_ELEMENTS(alphabets); i++)
        if (c >= alphabets[i] && c < alphabets[i] + LETTERS)
            return 'a' + c - alphabets[i];
    if (flag_letter(rest)) {
        *flags = rest.bytes < flags->end ? *flags : survey_flags(rest);
        return flags->is_word ? flag_letter(rest) : 0;
    }
    bool is_styled = (c >= 0x24b6 && c <= 0x24e9) || (c >= 0xff21 && c <= 0xff5a && u_isalpha(c)) ||
                     (c >= 0x1d400 && c <= 0x1d7ff) || (c >= 0x1f130 && c <= 0x1f149);
    return is_styled ? c : 0;
}

/* Some languages put a second accent on a letter, for which Unicode has no one character. */
bool decorations_is_stray_mark(UChar32 base, UChar32 c)
{
    if (c < FIRST_ACCENT || !decorations_is_alphabetic(base) || !(U_GET_GC_MASK(c) & U_GC_M_MASK))
        return false;
    return base < 0x80 || c > LAST_ACCENT;
}
