check_PROGRAMS += tests/unit/model_cache
tests_unit_model_cache_SOURCES = tests/unit/model_cache.c
tests_unit_model_cache_LDADD = $(FILTER_LIBS)

check_PROGRAMS += tests/unit/store_pages
tests_unit_store_pages_SOURCES = tests/unit/store_pages.c
tests_unit_store_pages_LDADD = libstore.a libbase.a $(GLIB_LIBS)

check_PROGRAMS += tests/unit/refit_schedule
tests_unit_refit_schedule_SOURCES = tests/unit/refit_schedule.c
tests_unit_refit_schedule_LDADD = $(FILTER_LIBS)

check_PROGRAMS += tests/unit/store_plans
tests_unit_store_plans_SOURCES = tests/unit/store_plans.c
tests_unit_store_plans_CPPFLAGS = $(libstore_a_CPPFLAGS)
tests_unit_store_plans_LDADD = libstore.a libbase.a $(SQLITE_LIBS) $(GLIB_LIBS)
