# MS_TEST_TOOLS: finds what only the tests need. The product builds without them.
AC_DEFUN([MS_TEST_TOOLS], [
PKG_CHECK_MODULES([CRITERION], [criterion], [have_criterion=yes], [have_criterion=no])
AM_CONDITIONAL([HAVE_CRITERION], [test "$have_criterion" = yes])

AC_ARG_VAR([PYTHON], [the Python that runs the end-to-end tests and benchmarks])
AC_CACHE_CHECK([for a Python with pytest], [ac_cv_path_PYTHON],
	[AC_PATH_PROGS_FEATURE_CHECK([PYTHON], [python3],
		[$ac_path_PYTHON -c 'import pytest' 2>/dev/null &&
			ac_cv_path_PYTHON=$ac_path_PYTHON ac_path_PYTHON_found=:],
		[ac_cv_path_PYTHON=python3])])
AC_SUBST([PYTHON], [$ac_cv_path_PYTHON])
AS_IF([$PYTHON -c 'import xdist' 2>/dev/null], [PYTEST_JOBS='-n auto'])
AC_SUBST([PYTEST_JOBS])
])
