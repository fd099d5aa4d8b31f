AC_INIT([hamsift], [2.0.0])
AC_CONFIG_SRCDIR([src/base/tokens.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_SED
AC_C_BIGENDIAN([AC_MSG_ERROR([the database holds little-endian arrays; this host is big-endian])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNINGS="-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla"
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

m4_ifndef([PKG_CHECK_MODULES], [m4_fatal([pkg.m4 is missing: install the Debian package pkgconf])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"],
      [AC_MSG_ERROR([pkg-config is missing: install the Debian package pkgconf])])

dnl HAMSIFT_NEED(PREFIX, MODULE, DEBIAN-PACKAGE): one run names everything that is missing.
missing=
AC_SUBST([ALL_CFLAGS])
AC_SUBST([ALL_LIBS])
AC_DEFUN([HAMSIFT_NEED],
         [PKG_CHECK_MODULES([$1], [$2],
                            [ALL_CFLAGS="$ALL_CFLAGS $$1_CFLAGS" ALL_LIBS="$ALL_LIBS $$1_LIBS"],
                            [missing="$missing $3"])])
HAMSIFT_NEED([GLIB], [glib-2.0 >= 2.74], [libglib2.0-dev])
AC_DEFINE([GLIB_VERSION_MIN_REQUIRED], [GLIB_VERSION_2_74], [Debian 12's GLib.])
AC_DEFINE([GLIB_VERSION_MAX_ALLOWED], [GLIB_VERSION_2_74], [The same, so that nothing newer is used.])
HAMSIFT_NEED([GMIME], [gmime-3.0], [libgmime-3.0-dev])
HAMSIFT_NEED([ICU], [icu-uc icu-i18n], [libicu-dev])
HAMSIFT_NEED([GUMBO], [gumbo], [libgumbo-dev])
HAMSIFT_NEED([XXHASH], [libxxhash], [libxxhash-dev])
HAMSIFT_NEED([JANSSON], [jansson >= 2.14], [libjansson-dev])
HAMSIFT_NEED([SQLITE], [sqlite3 >= 3.37], [libsqlite3-dev])
HAMSIFT_NEED([CONFIG], [libconfig], [libconfig-dev])
HAMSIFT_NEED([SYSTEMD], [libsystemd], [libsystemd-dev])
AC_CHECK_LIB([milter], [smfi_setmaxdatasize], [AC_SUBST([MILTER_LIBS], [-lmilter])],
             [missing="$missing libmilter-dev"])

AC_ARG_WITH([postgresql],
            [AS_HELP_STRING([--without-postgresql], [leave out clusters, even if libpq is there])])
AS_IF([test -z "$with_postgresql"],
      [PKG_CHECK_EXISTS([libpq], [with_postgresql=yes],
                        [AC_MSG_NOTICE([building without clusters, which need libpq-dev])])])
AS_IF([test "$with_postgresql" = yes],
      [HAMSIFT_NEED([PQ], [libpq], [libpq-dev])
       AC_DEFINE([WITH_POSTGRESQL], [1], [Whether hamsiftd can join a cluster.])])
AM_CONDITIONAL([WITH_POSTGRESQL], [test "$with_postgresql" = yes])

AS_IF([test -n "$missing"],
      [AC_MSG_ERROR([libraries are missing. On Debian: apt-get install$missing])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
