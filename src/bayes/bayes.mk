noinst_LIBRARIES += libbayes.a
libbayes_a_SOURCES = \
	src/bayes/calibration.c src/bayes/calibration.h \
	src/bayes/count_table.c src/bayes/count_table.h \
	src/bayes/evidence.c src/bayes/evidence.h \
	src/bayes/ledger_weights.c src/bayes/ledger_weights.h \
	src/bayes/margin.c src/bayes/margin.h \
	src/bayes/model_counts.c src/bayes/model_counts.h \
	src/bayes/passages/excerpt.c src/bayes/passages/excerpt.h \
	src/bayes/passages/judgement.c src/bayes/passages/judgement.h \
	src/bayes/passages/lesson.c src/bayes/passages/lesson.h \
	src/bayes/passages/passage.c src/bayes/passages/passage.h \
	src/bayes/report_hold.c src/bayes/report_hold.h \
	src/bayes/report_weight.c src/bayes/report_weight.h \
	src/bayes/score.c src/bayes/score.h \
	src/bayes/sketch.c src/bayes/sketch.h \
	src/bayes/textbook.c src/bayes/textbook.h \
	src/bayes/verdict.c src/bayes/verdict.h
