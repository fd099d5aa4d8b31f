noinst_LIBRARIES += libusers.a
libusers_a_SOURCES = \
	src/users/address.c src/users/address.h \
	src/users/alias_map.c src/users/alias_map.h \
	src/users/policy.c src/users/policy.h \
	src/users/resolver.c src/users/resolver.h
