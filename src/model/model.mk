noinst_LIBRARIES += libmodel.a
libmodel_a_SOURCES = \
	src/model/cache.c src/model/cache.h \
	src/model/cached_model.c src/model/cached_model.h \
	src/model/day_counts.c src/model/day_counts.h \
	src/model/export.c src/model/export.h \
	src/model/export_line.c src/model/export_line.h \
	src/model/facts.c src/model/facts.h \
	src/model/job.h \
	src/model/learning.c src/model/learning.h \
	src/model/ledger_reader.c src/model/ledger_reader.h \
	src/model/model_edit.c src/model/model_edit.h \
	src/model/model_info.c src/model/model_info.h \
	src/model/model_parts.h \
	src/model/models.c src/model/models.h \
	src/model/refit.c src/model/refit.h \
	src/model/refit_scheduler.c src/model/refit_scheduler.h \
	src/model/replica.c src/model/replica.h \
	src/model/sync_memory.c src/model/sync_memory.h \
	src/model/trim.c src/model/trim.h \
	src/model/unsettled.c src/model/unsettled.h \
	src/model/verify.c src/model/verify.h \
	src/model/write_batch.c src/model/write_batch.h \
	src/model/write_ration.c src/model/write_ration.h \
	src/model/writer.c src/model/writer.h
