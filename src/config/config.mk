noinst_LIBRARIES += libsettings.a
libsettings_a_CPPFLAGS = $(AM_CPPFLAGS) $(CONFIG_CFLAGS)
libsettings_a_SOURCES = \
	src/config/endpoint.c src/config/endpoint.h \
	src/config/keys.c src/config/keys.h \
	src/config/mail_host.c src/config/mail_host.h \
	src/config/network.c src/config/network.h \
	src/config/postfix_syntax.c src/config/postfix_syntax.h \
	src/config/settings.c src/config/settings.h \
	src/config/value.c src/config/value.h
