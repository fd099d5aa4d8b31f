bin_PROGRAMS += hamsift
hamsift_CPPFLAGS = $(AM_CPPFLAGS) -DBINDIR='"$(bindir)"' -DPKGLIBEXECDIR='"$(pkglibexecdir)"'
hamsift_SOURCES = \
	src/cli/admin.c \
	src/cli/backup.c \
	src/cli/child.c src/cli/child.h \
	src/cli/client.c src/cli/client.h \
	src/cli/commands.h \
	src/cli/eval.c \
	src/cli/export_import.c \
	src/cli/feed.c src/cli/feed.h \
	src/cli/main.c \
	src/cli/output.c src/cli/output.h \
	src/cli/same_file.h \
	src/cli/spam_ham_check.c \
	src/cli/status.c \
	src/cli/tag_message.c \
	src/cli/mailboxes/doveconf.c src/cli/mailboxes/doveconf.h \
	src/cli/mailboxes/dovecot_tools.c src/cli/mailboxes/dovecot_tools.h \
	src/cli/mailboxes/folder_role.c src/cli/mailboxes/folder_role.h
# Nothing that reads mail: a delivery agent starts this program for every message.
# Of libsettings.a it takes only files that need no libconfig.
hamsift_LDADD = libsettings.a libbase.a $(JANSSON_LIBS) $(GLIB_LIBS)
