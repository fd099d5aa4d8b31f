check_PROGRAMS += tests/unit/bayes_counts tests/unit/bayes_margin
tests_unit_bayes_counts_SOURCES = tests/unit/bayes_counts.c tests/unit/bayes_support.c \
	tests/unit/bayes_support.h
tests_unit_bayes_counts_LDADD = libbayes.a libbase.a $(GLIB_LIBS) -lm
tests_unit_bayes_margin_SOURCES = tests/unit/bayes_margin.c tests/unit/bayes_support.c
tests_unit_bayes_margin_LDADD = $(tests_unit_bayes_counts_LDADD)
