noinst_LIBRARIES += libcluster.a
libcluster_a_CPPFLAGS = $(AM_CPPFLAGS) $(PQ_CFLAGS)
libcluster_a_SOURCES = src/cluster/cluster.h

if WITH_POSTGRESQL
libcluster_a_SOURCES += \
	src/cluster/cluster.c \
	src/cluster/conninfo.c \
	src/cluster/postgres.c src/cluster/postgres.h \
	src/cluster/shared_ledger.c src/cluster/shared_ledger.h \
	src/cluster/shared_schema.c src/cluster/shared_schema.h \
	src/cluster/exchange.c src/cluster/exchange.h
else
libcluster_a_SOURCES += src/cluster/without_postgresql.c
endif
