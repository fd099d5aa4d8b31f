pkglibexec_PROGRAMS += hamsift-eval
hamsift_eval_SOURCES = \
	src/eval/baseline.c src/eval/baseline.h \
	src/eval/corpus.c src/eval/corpus.h \
	src/eval/main.c \
	src/eval/summary.c src/eval/summary.h \
	src/eval/summary_json.c \
	src/eval/summary_text.c \
	src/eval/trial.c src/eval/trial.h
hamsift_eval_LDADD = $(FILTER_LIBS)
