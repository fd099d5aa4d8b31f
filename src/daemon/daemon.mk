# All but main.c, so that the fuzzers can link it.
noinst_LIBRARIES += libdaemon.a
libdaemon_a_SOURCES = \
	src/daemon/account.c src/daemon/account.h \
	src/daemon/listener.c src/daemon/listener.h \
	src/daemon/log.c src/daemon/log.h \
	src/daemon/sockets.c src/daemon/sockets.h

sbin_PROGRAMS += hamsiftd
hamsiftd_CPPFLAGS = $(AM_CPPFLAGS) $(SYSTEMD_CFLAGS) \
	-DCONFIG_PATH_DEFAULT='"$(sysconfdir)/hamsift/hamsift.conf"'
hamsiftd_SOURCES = src/daemon/main.c
hamsiftd_LDADD = libcontrol.a libdaemon.a libcluster.a $(FILTER_LIBS) $(PQ_LIBS) $(MILTER_LIBS) \
	$(SYSTEMD_LIBS)
