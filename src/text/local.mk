noinst_LIBRARIES += libtext.a
libtext_a_CPPFLAGS = $(AM_CPPFLAGS) $(GMIME_CFLAGS) $(ICU_CFLAGS) $(GUMBO_CFLAGS) $(XXHASH_CFLAGS)
libtext_a_SOURCES = \
	src/text/alternative.c src/text/alternative.h \
	src/text/attached.c src/text/attached.h \
	src/text/body.c src/text/body.h \
	src/text/charset.c src/text/charset.h \
	src/text/colour.c src/text/colour.h \
	src/text/content.c src/text/content.h \
	src/text/elements.c src/text/elements.h \
	src/text/encoded_words.c src/text/encoded_words.h \
	src/text/entities.c src/text/entities.h \
	src/text/fields.c src/text/fields.h \
	src/text/header_tokens.c src/text/header_tokens.h \
	src/text/html.c src/text/html.h \
	src/text/identity.c src/text/identity.h \
	src/text/ignored_fields.c src/text/ignored_fields.h \
	src/text/kept.h \
	src/text/limits.h \
	src/text/lines.c src/text/lines.h \
	src/text/lookalikes.c src/text/lookalikes.h \
	src/text/mail.c src/text/mail.h \
	src/text/markup.c src/text/markup.h \
	src/text/oddity.h \
	src/text/part_text.c src/text/part_text.h \
	src/text/parts.c src/text/parts.h \
	src/text/prose.c src/text/prose.h \
	src/text/span.h \
	src/text/splitter.c src/text/splitter.h \
	src/text/structure_tokens.c src/text/structure_tokens.h \
	src/text/style.c src/text/style.h \
	src/text/stylesheet.c src/text/stylesheet.h \
	src/text/token_set.c src/text/token_set.h \
	src/text/tokenizer.c src/text/tokenizer.h \
	src/text/transfer.c src/text/transfer.h \
	src/text/unicode_words.c src/text/unicode_words.h \
	src/text/url_tokens.c src/text/url_tokens.h \
	src/text/word_tokens.c src/text/word_tokens.h \
	src/text/words.c src/text/words.h

# What a program that uses this folder links, before libbase.a.
TEXT_LIBS = libtext.a $(GMIME_LIBS) $(ICU_LIBS) $(GUMBO_LIBS) $(XXHASH_LIBS)
