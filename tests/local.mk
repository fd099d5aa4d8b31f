# pytest runs everything, the C programs in tests/unit too. See tests/conftest.py.

# Debian's pytest belongs to Debian's Python, which need not be the first on PATH.
PYTEST = /usr/bin/python3 -B -m pytest

check-local: $(check_PROGRAMS)
	HAMSIFT_BUILD='$(abs_builddir)' $(PYTEST) -q -n auto -c '$(abs_srcdir)/setup.cfg' \
		'$(abs_srcdir)/tests' $(PYTEST_FLAGS)

# For a build by clang with CFLAGS=-fsanitize=fuzzer-no-link,address,undefined. Each tests/fuzz/NAME.c
# is linked with every library, and starts from tests/fuzz/NAME.seeds/ and NAME.dict if they exist.
# For a long run: make fuzz FUZZ_TARGETS=NAME FUZZ_FLAGS=-max_total_time=600
FUZZ_TARGETS = *
FUZZ_FLAGS = -seed=1 -runs=20000 -max_total_time=10

fuzz-libraries: $(noinst_LIBRARIES)

fuzz: fuzz-libraries
	@set -e; for source in $(srcdir)/tests/fuzz/$(FUZZ_TARGETS).c; do \
		stem=$${source%.c}; program=fuzzers/$${stem##*/}; echo "  FUZZ     $$program"; \
		$(MKDIR_P) $$program.corpus; \
		$(COMPILE) $(ALL_CFLAGS) -fsanitize=fuzzer -o $$program $$source $(LDFLAGS) -Wl,--start-group \
			$(noinst_LIBRARIES) $(hamsiftd_LDADD) -Wl,--end-group $(ALL_LIBS) -lm; \
		G_SLICE=always-malloc G_DEBUG=fatal-criticals $$program -timeout=20 $(FUZZ_FLAGS) \
			-artifact_prefix=$$program- $$(test ! -f $$stem.dict || echo -dict=$$stem.dict) \
			$$program.corpus $$(test ! -d $$stem.seeds || echo $$stem.seeds); \
	done

# One file alone: make tidy TIDY_FILES=src/base/error.c
TIDY_FILES = $$(find src tests bench -name '*.c')

tidy: config.h
	@cd $(srcdir) && printf '%s\n' $(TIDY_FILES) | xargs -P "$$(nproc)" -I {} \
		clang-tidy --quiet {} -- -std=c17 $(WARNINGS) -include '$(abs_builddir)/config.h' \
		-I'$(abs_builddir)' -Isrc $(ALL_CFLAGS) \
		-DBINDIR='""' -DPKGLIBEXECDIR='""' -DCONFIG_PATH_DEFAULT='""'

clean-local:
	rm -rf fuzzers

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -rf {} +

.PHONY: fuzz fuzz-libraries tidy
EXTRA_DIST += .clang-tidy setup.cfg $(srcdir)/tests/*.py tests/fetch-servers tests/fuzz \
	tests/cluster-1.sql tests/format-1.sql \
	tests/dovecot-recipe-1 tests/run-all tests/support

# The C test programs, one line for each list.
include tests/unit/bayes.mk
include tests/unit/helpdesk.mk
include tests/unit/store.mk
include tests/unit/sync.mk
include tests/unit/text.mk
include tests/unit/users.mk
