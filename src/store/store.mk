noinst_LIBRARIES += libstore.a
libstore_a_CPPFLAGS = $(AM_CPPFLAGS) $(SQLITE_CFLAGS)
libstore_a_SOURCES = \
	src/store/day_table.c src/store/day_table.h \
	src/store/db.c src/store/db.h \
	src/store/db_file.c src/store/db_file.h \
	src/store/erasure_table.c src/store/erasure_table.h \
	src/store/fact_table.c src/store/fact_table.h \
	src/store/ledger.c src/store/ledger.h \
	src/store/membership.c src/store/membership.h \
	src/store/model_row.c src/store/model_row.h \
	src/store/outbox.c src/store/outbox.h \
	src/store/schema.c src/store/schema.h \
	src/store/sql.h \
	src/store/statements.h \
	src/store/store.c src/store/store.h \
	src/store/sync_tables.c src/store/sync_tables.h \
	src/store/counts/count_array.c src/store/counts/count_array.h \
	src/store/counts/count_index.c src/store/counts/count_index.h \
	src/store/counts/count_pages.c src/store/counts/count_pages.h \
	src/store/counts/packed_counts.c src/store/counts/packed_counts.h
