noinst_LIBRARIES += libsenders.a
libsenders_a_SOURCES = \
	src/senders/addressing.c src/senders/addressing.h \
	src/senders/authentication.c src/senders/authentication.h \
	src/senders/correspondents.c src/senders/correspondents.h \
	src/senders/field_syntax.c src/senders/field_syntax.h \
	src/senders/sender.c src/senders/sender.h \
	src/senders/sender_rules.c src/senders/sender_rules.h
