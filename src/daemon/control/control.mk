noinst_LIBRARIES += libcontrol.a
libcontrol_a_SOURCES = \
	src/daemon/control/access.c src/daemon/control/access.h \
	src/daemon/control/control.c src/daemon/control/control.h \
	src/daemon/control/handlers.c src/daemon/control/handlers.h \
	src/daemon/control/helpdesk/serve_days.c \
	src/daemon/control/helpdesk/serve_explain.c \
	src/daemon/control/helpdesk/serve_ledger.c \
	src/daemon/control/helpdesk/serve_rules.c \
	src/daemon/control/peer_log.c src/daemon/control/peer_log.h \
	src/daemon/control/reply_queue.c src/daemon/control/reply_queue.h \
	src/daemon/control/request.c src/daemon/control/request.h \
	src/daemon/control/serve_admin.c \
	src/daemon/control/serve_health.c \
	src/daemon/control/serve_prometheus.c \
	src/daemon/control/serve_report.c \
	src/daemon/control/serve_scan.c \
	src/daemon/control/serve_status.c \
	src/daemon/control/serve_sync.c \
	src/daemon/control/session.c src/daemon/control/session.h
