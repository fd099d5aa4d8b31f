# make bench CORPUS=INDEX [PARTS=...]. See docs/performance.md.
check_PROGRAMS += bench/load bench/idle_milter
bench_load_SOURCES = bench/load.c
bench_load_LDADD = libbase.a $(JANSSON_LIBS) $(GLIB_LIBS)
bench_idle_milter_SOURCES = bench/idle_milter.c
bench_idle_milter_LDADD = $(MILTER_LIBS)
EXTRA_DIST += bench/cluster.py bench/mta.py bench/speed.py bench/speed_mail.py bench/speed_servers.py
EXTRA_DIST += bench/speed_sync.py bench/speed_table.py
EXTRA_DIST += bench/everyday.py bench/everyday_filters.py bench/everyday_user.py
EXTRA_DIST += bench/accuracy.py bench/accuracy_fourgrams.py bench/accuracy_plot.py bench/accuracy_scores.py
EXTRA_DIST += bench/padding.py

bench: all bench/load bench/idle_milter
	@test -n '$(CORPUS)' || { echo 'usage: make bench CORPUS=INDEX [PARTS=...]' >&2; exit 64; }
	HAMSIFT_BUILD='$(abs_builddir)' python3 -B $(srcdir)/bench/speed.py '$(CORPUS)' $(PARTS)

.PHONY: bench
