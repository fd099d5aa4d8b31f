noinst_LIBRARIES += libbody.a
libbody_a_CPPFLAGS = $(AM_CPPFLAGS) $(XXHASH_CFLAGS)
libbody_a_SOURCES = \
	src/body/alternative.c src/body/alternative.h \
	src/body/body.c src/body/body.h \
	src/body/calendar.c src/body/calendar.h \
	src/body/part_text.c src/body/part_text.h \
	src/body/xml.c src/body/xml.h
