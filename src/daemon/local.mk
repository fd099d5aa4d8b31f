noinst_LIBRARIES += libcontrol.a
libcontrol_a_SOURCES = \
	src/daemon/access.c src/daemon/access.h \
	src/daemon/commands.c src/daemon/commands.h \
	src/daemon/control.c src/daemon/control.h \
	src/daemon/listener.c src/daemon/listener.h \
	src/daemon/log.c src/daemon/log.h \
	src/daemon/reports.c src/daemon/reports.h \
	src/daemon/request.c src/daemon/request.h \
	src/daemon/serve_admin.c \
	src/daemon/serve_health.c \
	src/daemon/serve_prometheus.c \
	src/daemon/serve_report.c \
	src/daemon/serve_scan.c \
	src/daemon/serve_status.c \
	src/daemon/session.c src/daemon/session.h

sbin_PROGRAMS += hamsiftd
hamsiftd_CPPFLAGS = $(AM_CPPFLAGS) $(SYSTEMD_CFLAGS) \
	-DCONFIG_PATH_DEFAULT='"$(sysconfdir)/hamsift/hamsift.conf"'
hamsiftd_SOURCES = \
	src/daemon/account.c src/daemon/account.h \
	src/daemon/delivery.c src/daemon/delivery.h \
	src/daemon/main.c \
	src/daemon/milter.c src/daemon/milter.h \
	src/daemon/relay.c src/daemon/relay.h \
	src/daemon/sockets.c src/daemon/sockets.h
hamsiftd_LDADD = libcontrol.a libcluster.a $(FILTER_LIBS) $(PQ_LIBS) $(MILTER_LIBS) $(SYSTEMD_LIBS)
