hamsiftd_SOURCES += \
	src/daemon/milter/milter.c src/daemon/milter/milter.h \
	src/daemon/milter/relay.c src/daemon/milter/relay.h
