hamsift_SOURCES += \
	src/cli/sync/doveadm.c src/cli/sync/doveadm.h \
	src/cli/sync/listing.c src/cli/sync/listing.h \
	src/cli/sync/maildir.c src/cli/sync/maildir.h \
	src/cli/sync/rounds.c src/cli/sync/rounds.h \
	src/cli/sync/safe_open.c src/cli/sync/safe_open.h \
	src/cli/sync/sync.c \
	src/cli/sync/sync_summary.c src/cli/sync/sync_summary.h
