# One non-recursive build. Each folder lists its own files in a .mk file.

AM_CPPFLAGS = -include config.h -I$(srcdir)/src $(GLIB_CFLAGS) $(JANSSON_CFLAGS)
AM_CFLAGS = -std=c17 -pthread $(WARNINGS)
AM_LDFLAGS = -pthread -Wl,--as-needed
ARFLAGS = cr

bin_PROGRAMS =
sbin_PROGRAMS =
pkglibexec_PROGRAMS =
check_PROGRAMS =
noinst_LIBRARIES =
CLEANFILES =
EXTRA_DIST = LICENSE .ci/run .clang-format .gitignore quickstart

include src/base/base.mk
include src/mime/mime.mk
include src/html/html.mk
include src/words/words.mk
include src/body/body.mk
include src/tokens/tokens.mk
include src/bayes/bayes.mk
include src/store/store.mk
include src/config/config.mk
include src/users/users.mk
include src/model/model.mk
include src/senders/senders.mk
include src/filter/filter.mk
include src/cluster/cluster.mk
include src/daemon/daemon.mk
include src/daemon/control/control.mk
include src/daemon/milter/milter.mk
include src/cli/cli.mk
include src/cli/doctor/doctor.mk
include src/cli/dovecot/dovecot.mk
include src/cli/helpdesk/helpdesk.mk
include src/cli/sync/sync.mk
include src/eval/eval.mk
include conf/local.mk
include systemd/local.mk
include man/local.mk
include docs/local.mk
include debian/local.mk
include samples/local.mk
include bench/local.mk
include tests/local.mk
