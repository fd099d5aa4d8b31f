noinst_LIBRARIES += libfilter.a
libfilter_a_SOURCES = \
	src/filter/address.c src/filter/address.h \
	src/filter/alias_map.c src/filter/alias_map.h \
	src/filter/audit.c src/filter/audit.h \
	src/filter/batch.c src/filter/batch.h \
	src/filter/cache.c src/filter/cache.h \
	src/filter/draft.c src/filter/draft.h \
	src/filter/filter.c src/filter/filter.h \
	src/filter/fitting.c src/filter/fitting.h \
	src/filter/learning.c src/filter/learning.h \
	src/filter/metrics.c src/filter/metrics.h \
	src/filter/policy.c src/filter/policy.h \
	src/filter/record.c src/filter/record.h \
	src/filter/refitter.c src/filter/refitter.h \
	src/filter/resolver.c src/filter/resolver.h \
	src/filter/ruling.c src/filter/ruling.h \
	src/filter/scan.c src/filter/scan.h \
	src/filter/snapshot.c src/filter/snapshot.h \
	src/filter/view.c src/filter/view.h \
	src/filter/writer.c src/filter/writer.h

# In link order, with all that it needs.
FILTER_LIBS = libfilter.a libsettings.a libstore.a libbayes.a $(TEXT_LIBS) libbase.a \
	$(SQLITE_LIBS) $(CONFIG_LIBS) $(JANSSON_LIBS) $(GLIB_LIBS) -lm
