EXTRA_DIST += \
	debian/changelog \
	debian/control \
	debian/copyright \
	debian/hamsift.postinst \
	debian/hamsift.postrm \
	debian/hamsift.triggers \
	debian/rules \
	debian/source
