noinst_LIBRARIES += libmodel.a
libmodel_a_SOURCES = \
	src/model/cache.c src/model/cache.h \
	src/model/cached_model.c src/model/cached_model.h \
	src/model/day_counts.c src/model/day_counts.h \
	src/model/export.c src/model/export.h \
	src/model/export_line.c src/model/export_line.h \
	src/model/facts.c src/model/facts.h \
	src/model/learning.c src/model/learning.h \
	src/model/model_info.c src/model/model_info.h \
	src/model/model_parts.h \
	src/model/models.c src/model/models.h \
	src/model/replica.c src/model/replica.h \
	src/model/sync_memory.c src/model/sync_memory.h \
	src/model/verify.c src/model/verify.h \
	src/model/refits/ledger_reader.c src/model/refits/ledger_reader.h \
	src/model/refits/refit.c src/model/refits/refit.h \
	src/model/refits/refit_scheduler.c src/model/refits/refit_scheduler.h \
	src/model/refits/unsettled.c src/model/refits/unsettled.h \
	src/model/writing/job.h \
	src/model/writing/model_edit.c src/model/writing/model_edit.h \
	src/model/writing/trim.c src/model/writing/trim.h \
	src/model/writing/write_batch.c src/model/writing/write_batch.h \
	src/model/writing/write_ration.c src/model/writing/write_ration.h \
	src/model/writing/writer.c src/model/writing/writer.h
