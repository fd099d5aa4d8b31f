TEXT_TEST_SUPPORT = tests/unit/text_support.c tests/unit/text_support.h
TEXT_TEST_LINK = $(TEXT_LIBS) libbase.a $(GLIB_LIBS)

check_PROGRAMS += tests/unit/text_carriers
tests_unit_text_carriers_SOURCES = tests/unit/text_carriers.c $(TEXT_TEST_SUPPORT)
tests_unit_text_carriers_LDADD = $(TEXT_TEST_LINK)

check_PROGRAMS += tests/unit/text_delivery
tests_unit_text_delivery_SOURCES = tests/unit/text_delivery.c $(TEXT_TEST_SUPPORT)
tests_unit_text_delivery_LDADD = $(TEXT_TEST_LINK)

check_PROGRAMS += tests/unit/text_html
tests_unit_text_html_SOURCES = tests/unit/text_html.c $(TEXT_TEST_SUPPORT)
tests_unit_text_html_LDADD = $(TEXT_TEST_LINK)

check_PROGRAMS += tests/unit/text_limits
tests_unit_text_limits_SOURCES = tests/unit/text_limits.c $(TEXT_TEST_SUPPORT)
tests_unit_text_limits_LDADD = $(TEXT_TEST_LINK)

check_PROGRAMS += tests/unit/text_mime
tests_unit_text_mime_SOURCES = tests/unit/text_mime.c $(TEXT_TEST_SUPPORT)
tests_unit_text_mime_LDADD = $(TEXT_TEST_LINK)

check_PROGRAMS += tests/unit/text_pinned
tests_unit_text_pinned_SOURCES = tests/unit/text_pinned.c $(TEXT_TEST_SUPPORT)
tests_unit_text_pinned_LDADD = $(TEXT_TEST_LINK)

check_PROGRAMS += tests/unit/text_words
tests_unit_text_words_SOURCES = tests/unit/text_words.c $(TEXT_TEST_SUPPORT)
tests_unit_text_words_LDADD = $(TEXT_TEST_LINK)
