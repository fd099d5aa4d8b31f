noinst_LIBRARIES += libcluster.a
libcluster_a_CPPFLAGS = $(AM_CPPFLAGS) $(PQ_CFLAGS)
libcluster_a_SOURCES = src/cluster/cluster.h

if WITH_POSTGRESQL
libcluster_a_SOURCES += \
	src/cluster/cluster.c \
	src/cluster/conninfo.c \
	src/cluster/postgres.c src/cluster/postgres.h \
	src/cluster/shared.c src/cluster/shared.h \
	src/cluster/shared_schema.c src/cluster/shared_schema.h \
	src/cluster/sync.c src/cluster/sync.h
else
libcluster_a_SOURCES += src/cluster/absent.c
endif
