noinst_LIBRARIES += libwords.a
libwords_a_CPPFLAGS = $(AM_CPPFLAGS) $(ICU_CFLAGS)
libwords_a_SOURCES = \
	src/words/decorations.c src/words/decorations.h \
	src/words/host_name.c src/words/host_name.h \
	src/words/lookalikes.c src/words/lookalikes.h \
	src/words/spaced_letters.c src/words/spaced_letters.h \
	src/words/unicode_words.c src/words/unicode_words.h \
	src/words/words.c src/words/words.h
