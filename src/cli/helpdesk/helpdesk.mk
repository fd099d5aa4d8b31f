hamsift_SOURCES += \
	src/cli/helpdesk/days.c \
	src/cli/helpdesk/explain.c \
	src/cli/helpdesk/explanation.h \
	src/cli/helpdesk/explain_grounds.c \
	src/cli/helpdesk/explain_table.c \
	src/cli/helpdesk/explain_topics.c \
	src/cli/helpdesk/ledger_commands.c \
	src/cli/helpdesk/local_time.c src/cli/helpdesk/local_time.h \
	src/cli/helpdesk/rule_commands.c
