bin_PROGRAMS += hamsift
hamsift_CPPFLAGS = $(AM_CPPFLAGS) -DBINDIR='"$(bindir)"' -DPKGLIBEXECDIR='"$(pkglibexecdir)"'
hamsift_SOURCES = \
	src/cli/admin.c \
	src/cli/backup.c \
	src/cli/client.c src/cli/client.h \
	src/cli/commands.h \
	src/cli/doctor.c src/cli/doctor.h \
	src/cli/doctor_findings.c src/cli/doctor_findings.h \
	src/cli/doctor_milter.c \
	src/cli/doctor_postconf.c src/cli/doctor_postconf.h \
	src/cli/doctor_postfix.c \
	src/cli/doctor_sendmail.c \
	src/cli/doctor_socket.c src/cli/doctor_socket.h \
	src/cli/eval.c \
	src/cli/explain.c \
	src/cli/feed.c src/cli/feed.h \
	src/cli/filter.c \
	src/cli/main.c \
	src/cli/output.c src/cli/output.h \
	src/cli/report.c \
	src/cli/same_file.h \
	src/cli/status.c \
	src/cli/transfer.c
# Nothing that reads mail: a delivery agent starts this program for every message.
# Of libsettings.a it takes only endpoint.c, which needs no libconfig.
hamsift_LDADD = libsettings.a libbase.a $(JANSSON_LIBS) $(GLIB_LIBS)
