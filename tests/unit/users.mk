check_PROGRAMS += tests/unit/addresses
tests_unit_addresses_LDADD = libfilter.a libsettings.a libbase.a $(GLIB_LIBS)

check_PROGRAMS += tests/unit/mailbox
tests_unit_mailbox_LDADD = libbase.a $(GLIB_LIBS)

check_PROGRAMS += tests/unit/ruling
tests_unit_ruling_LDADD = $(FILTER_LIBS)
