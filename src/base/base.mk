noinst_LIBRARIES += libbase.a
libbase_a_SOURCES = \
	src/base/channel.c src/base/channel.h \
	src/base/counts.h \
	src/base/error.c src/base/error.h \
	src/base/fact.c src/base/fact.h \
	src/base/gtube.h \
	src/base/header.c src/base/header.h \
	src/base/locking.h \
	src/base/mail_files.c src/base/mail_files.h \
	src/base/mail_shape.c src/base/mail_shape.h \
	src/base/mbox.c src/base/mbox.h \
	src/base/model_name.h \
	src/base/printable.c src/base/printable.h \
	src/base/protocol.h \
	src/base/report.c src/base/report.h \
	src/base/sighting.h \
	src/base/span.h \
	src/base/textfile.c src/base/textfile.h \
	src/base/tokens.c src/base/tokens.h
