bin_PROGRAMS += hamsift
hamsift_CPPFLAGS = $(AM_CPPFLAGS) -DBINDIR='"$(bindir)"' -DPKGLIBEXECDIR='"$(pkglibexecdir)"'
hamsift_SOURCES = \
	src/cli/admin.c \
	src/cli/backup.c \
	src/cli/child.c src/cli/child.h \
	src/cli/client.c src/cli/client.h \
	src/cli/commands.h \
	src/cli/doveconf.c src/cli/doveconf.h \
	src/cli/dovecot_tools.c src/cli/dovecot_tools.h \
	src/cli/eval.c \
	src/cli/export_import.c \
	src/cli/feed.c src/cli/feed.h \
	src/cli/folder_role.c src/cli/folder_role.h \
	src/cli/main.c \
	src/cli/output.c src/cli/output.h \
	src/cli/same_file.h \
	src/cli/spam_ham_check.c \
	src/cli/status.c \
	src/cli/tag_message.c
# Nothing that reads mail: a delivery agent starts this program for every message.
# Of libsettings.a it takes only files that need no libconfig.
hamsift_LDADD = libsettings.a libbase.a $(JANSSON_LIBS) $(GLIB_LIBS)
