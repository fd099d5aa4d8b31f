postfixdir = $(pkgdatadir)/postfix
dist_postfix_DATA = conf/postfix/main.cf

sendmaildir = $(pkgdatadir)/sendmail
dist_sendmail_DATA = conf/sendmail/hamsift.m4

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = conf/completion/hamsift

# An admin's own configuration is never overwritten or removed.
EXTRA_DIST += conf/hamsift.conf
installed_conf = $(DESTDIR)$(sysconfdir)/hamsift/hamsift.conf

install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(sysconfdir)/hamsift'
	test -e '$(installed_conf)' || $(INSTALL_DATA) $(srcdir)/conf/hamsift.conf '$(installed_conf)'

uninstall-local:
	if cmp -s $(srcdir)/conf/hamsift.conf '$(installed_conf)'; then rm '$(installed_conf)'; fi
