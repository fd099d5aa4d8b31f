# systemd looks in these folders for the prefixes /usr and /usr/local.
unitdir = $(prefix)/lib/systemd/system
unit_DATA = systemd/hamsift.service systemd/hamsift-sync.service
dist_unit_DATA = systemd/hamsift-sync.timer

sysusersdir = $(prefix)/lib/sysusers.d
dist_sysusers_DATA = systemd/sysusers.d/hamsift.conf

tmpfilesdir = $(prefix)/lib/tmpfiles.d
dist_tmpfiles_DATA = systemd/tmpfiles.d/hamsift.conf

$(unit_DATA): systemd/hamsift.service.in systemd/hamsift-sync.service.in Makefile
	$(AM_V_GEN)$(MKDIR_P) systemd && $(SED) -e 's|@bindir[@]|$(bindir)|' \
		-e 's|@sbindir[@]|$(sbindir)|' $(srcdir)/$@.in >$@

EXTRA_DIST += systemd/hamsift.service.in systemd/hamsift-sync.service.in
CLEANFILES += $(unit_DATA)
