check_PROGRAMS += tests/unit/local_times
tests_unit_local_times_SOURCES = tests/unit/local_times.c src/cli/helpdesk/local_time.c
tests_unit_local_times_LDADD = libbase.a $(GLIB_LIBS)
