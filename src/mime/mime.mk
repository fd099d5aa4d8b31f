noinst_LIBRARIES += libmime.a
libmime_a_CPPFLAGS = $(AM_CPPFLAGS) $(GMIME_CFLAGS) $(ICU_CFLAGS) $(XXHASH_CFLAGS)
libmime_a_SOURCES = \
	src/mime/attached.c src/mime/attached.h \
	src/mime/blanks.c src/mime/blanks.h \
	src/mime/content.c src/mime/content.h \
	src/mime/fields.c src/mime/fields.h \
	src/mime/filter_marks.c src/mime/filter_marks.h \
	src/mime/identity.c src/mime/identity.h \
	src/mime/ignored_fields.c src/mime/ignored_fields.h \
	src/mime/kept_mail.h \
	src/mime/limits.h \
	src/mime/lines.c src/mime/lines.h \
	src/mime/mail.c src/mime/mail.h \
	src/mime/oddity.h \
	src/mime/parameters.c src/mime/parameters.h \
	src/mime/parts.c src/mime/parts.h \
	src/mime/splitter.c src/mime/splitter.h \
	src/mime/decoding/charset.c src/mime/decoding/charset.h \
	src/mime/decoding/encoded_words.c src/mime/decoding/encoded_words.h \
	src/mime/decoding/transfer_encoding.c src/mime/decoding/transfer_encoding.h
