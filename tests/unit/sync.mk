check_PROGRAMS += tests/unit/folder_roles
tests_unit_folder_roles_SOURCES = tests/unit/folder_roles.c src/cli/mailboxes/folder_role.c
tests_unit_folder_roles_LDADD = $(GLIB_LIBS)
