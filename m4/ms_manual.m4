# MS_MANUAL: man pages are made with scdoc, but a release tarball brings them ready made.
AC_DEFUN([MS_MANUAL], [
AC_ARG_VAR([SCDOC], [the program that makes the man pages])
AC_CHECK_PROG([SCDOC], [scdoc], [scdoc])
AM_CONDITIONAL([HAVE_SCDOC], [test -n "$SCDOC"])
AM_CONDITIONAL([HAVE_MAN_PAGES], [test -n "$SCDOC" || test -f "$srcdir/doc/man/ms-show.1"])
AM_COND_IF([HAVE_MAN_PAGES], [], [AC_MSG_WARN([without scdoc there will be no man pages])])
])
