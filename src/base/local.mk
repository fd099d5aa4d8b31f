noinst_LIBRARIES += libbase.a
libbase_a_SOURCES = \
	src/base/channel.c src/base/channel.h \
	src/base/counts.h \
	src/base/error.c src/base/error.h \
	src/base/gtube.h \
	src/base/header.c src/base/header.h \
	src/base/hold.h \
	src/base/mailbox.c src/base/mailbox.h \
	src/base/printable.c src/base/printable.h \
	src/base/protocol.h \
	src/base/report.c src/base/report.h \
	src/base/textfile.c src/base/textfile.h \
	src/base/tokens.c src/base/tokens.h
