include tests/unit/local.mk

EXTRA_DIST += tests/e2e

TEST_ENV = MS_BUILD='$(abs_top_builddir)' MS_SOURCE='$(abs_top_srcdir)' PYTHONDONTWRITEBYTECODE=1
PYTEST = $(TEST_ENV) $(PYTHON) -m pytest -p no:cacheprovider -q -rs

.PHONY: check-unit check-e2e
check-local: check-unit check-e2e

if HAVE_CRITERION
check-unit: tests/unit/unit
	$(TEST_ENV) tests/unit/unit
else
check-unit:
	@echo 'The unit tests need Criterion: run ./bootstrap check' >&2; false
endif

check-e2e: all $(check_PROGRAMS)
	$(PYTEST) $(top_srcdir)/tests/e2e
