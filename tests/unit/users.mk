check_PROGRAMS += tests/unit/addresses
tests_unit_addresses_LDADD = libusers.a libsettings.a libbase.a $(GLIB_LIBS)

check_PROGRAMS += tests/unit/mail_files
tests_unit_mail_files_LDADD = libbase.a $(GLIB_LIBS)

check_PROGRAMS += tests/unit/ruling
tests_unit_ruling_LDADD = $(FILTER_LIBS)
