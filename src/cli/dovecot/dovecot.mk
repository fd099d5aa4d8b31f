hamsift_SOURCES += \
	src/cli/dovecot/hooks.c src/cli/dovecot/hooks.h \
	src/cli/dovecot/mail_users.c src/cli/dovecot/mail_users.h \
	src/cli/dovecot/moved.c \
	src/cli/dovecot/recipe.c src/cli/dovecot/recipe.h \
	src/cli/dovecot/recipe_settings.c src/cli/dovecot/recipe_settings.h \
	src/cli/dovecot/replace_file.c src/cli/dovecot/replace_file.h \
	src/cli/dovecot/setup.c \
	src/cli/dovecot/trial_config.c src/cli/dovecot/trial_config.h
