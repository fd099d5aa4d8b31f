noinst_LIBRARIES += libhtml.a
libhtml_a_CPPFLAGS = $(AM_CPPFLAGS) $(GUMBO_CFLAGS)
libhtml_a_SOURCES = \
	src/html/colour.c src/html/colour.h \
	src/html/elements.c src/html/elements.h \
	src/html/entities.c src/html/entities.h \
	src/html/html.c src/html/html.h \
	src/html/markup.c src/html/markup.h \
	src/html/name_index.h \
	src/html/selector.c src/html/selector.h \
	src/html/style.c src/html/style.h \
	src/html/stylesheet.c src/html/stylesheet.h \
	src/html/tag_content.c src/html/tag_content.h
