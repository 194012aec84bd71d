EXTRA_DIST += \
	tests/bench/answers.py \
	tests/bench/bench.py \
	tests/bench/datasets.py \
	tests/bench/lineitem.py \
	tests/bench/measure.py \
	tests/bench/peers.py \
	tests/bench/rows.py

# make bench [BENCH_DATA=DIR] [BENCH='--runs 3 lineitem csv']
BENCH_DATA = $(HOME)/.cache/metastore-tools/bench

.PHONY: bench
bench: all
	@$(PYTHON) -B $(top_srcdir)/tests/bench/bench.py --tools tools --data '$(BENCH_DATA)' $(BENCH)
