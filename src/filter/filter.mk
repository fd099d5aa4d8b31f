noinst_LIBRARIES += libfilter.a
libfilter_a_SOURCES = \
	src/filter/delivery.c src/filter/delivery.h \
	src/filter/exempt_key.c src/filter/exempt_key.h \
	src/filter/exempt_mail.c src/filter/exempt_mail.h \
	src/filter/filter.c src/filter/filter.h \
	src/filter/intake.c src/filter/intake.h \
	src/filter/metrics.c src/filter/metrics.h \
	src/filter/report_reader.c src/filter/report_reader.h \
	src/filter/ruling.c src/filter/ruling.h \
	src/filter/scan.c src/filter/scan.h \
	src/filter/scan_log.c src/filter/scan_log.h \
	src/filter/track_record.c src/filter/track_record.h \
	src/filter/sync/sync_offer.c src/filter/sync/sync_offer.h \
	src/filter/sync/sync_plan.c src/filter/sync/sync_plan.h \
	src/filter/sync/sync_policy.c src/filter/sync/sync_policy.h

# In link order, with all that it needs.
FILTER_LIBS = libfilter.a libsenders.a \
	libmodel.a libusers.a libsettings.a libstore.a libbayes.a $(TEXT_LIBS) \
	libbase.a $(SQLITE_LIBS) $(CONFIG_LIBS) $(JANSSON_LIBS) $(GLIB_LIBS) -lm
