hamsift_SOURCES += \
	src/cli/doctor/check_addresses.c src/cli/doctor/check_addresses.h \
	src/cli/doctor/check_dovecot.c \
	src/cli/doctor/check_milter.c \
	src/cli/doctor/check_postfix.c \
	src/cli/doctor/check_sendmail.c \
	src/cli/doctor/doctor.c src/cli/doctor/doctor.h \
	src/cli/doctor/findings.c src/cli/doctor/findings.h \
	src/cli/doctor/postconf.c src/cli/doctor/postconf.h \
	src/cli/doctor/postfix_milters.c src/cli/doctor/postfix_milters.h \
	src/cli/doctor/socket_access.c src/cli/doctor/socket_access.h
