hamsiftd_SOURCES += \
	src/daemon/milter/milter.c src/daemon/milter/milter.h \
	src/daemon/milter/own_hop.c src/daemon/milter/own_hop.h \
	src/daemon/milter/relay.c src/daemon/milter/relay.h \
	src/daemon/milter/scan_pulse.c src/daemon/milter/scan_pulse.h
