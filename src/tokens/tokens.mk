noinst_LIBRARIES += libtokens.a
libtokens_a_CPPFLAGS = $(AM_CPPFLAGS) $(ICU_CFLAGS) $(XXHASH_CFLAGS)
libtokens_a_SOURCES = \
	src/tokens/header_tokens.c src/tokens/header_tokens.h \
	src/tokens/hop.c src/tokens/hop.h \
	src/tokens/prose.c src/tokens/prose.h \
	src/tokens/redirect.c src/tokens/redirect.h \
	src/tokens/structure_tokens.c src/tokens/structure_tokens.h \
	src/tokens/token_log.h \
	src/tokens/token_set.c src/tokens/token_set.h \
	src/tokens/tokenizer.c src/tokens/tokenizer.h \
	src/tokens/url_tokens.c src/tokens/url_tokens.h \
	src/tokens/word_tokens.c src/tokens/word_tokens.h

# What a program that tokenizes mail links, before libbase.a.
TEXT_LIBS = libtokens.a libbody.a libwords.a libhtml.a libmime.a \
	$(GMIME_LIBS) $(ICU_LIBS) $(GUMBO_LIBS) $(XXHASH_LIBS)
