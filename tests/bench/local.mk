check_PROGRAMS += tests/bench/floor
tests_bench_floor_SOURCES = tests/bench/floor.c

# make bench [BENCH_DIR=DIR] [BENCH='--runs 3 lineitem csv']
BENCH_DIR = $(HOME)/.cache/metastore-tools/bench

.PHONY: bench
bench: $(bin_PROGRAMS) tests/bench/floor
	@$(PYTHON) -B $(top_srcdir)/tests/bench/bench.py --build . --data '$(BENCH_DIR)' $(BENCH)
