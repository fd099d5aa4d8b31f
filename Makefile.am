# One non-recursive build. Each folder lists its own files in local.mk.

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

include src/base/local.mk
include src/text/local.mk
include src/bayes/local.mk
include src/store/local.mk
include src/config/local.mk
include src/filter/local.mk
include src/cluster/local.mk
include src/daemon/local.mk
include src/cli/local.mk
include src/eval/local.mk
include conf/local.mk
include systemd/local.mk
include man/local.mk
include docs/local.mk
include debian/local.mk
include samples/local.mk
include bench/local.mk
include tests/local.mk
