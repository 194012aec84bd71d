/* A few rows of many types, and a table of them in memory. */
#ifndef TESTS_FUZZ_SAMPLE_H
#define TESTS_FUZZ_SAMPLE_H

#include "analyze/analyze.h"
#include "fuzz.h"

#define SAMPLE_COLUMNS 13
#define SAMPLE_ROWS 3

struct sample {
	struct ms_field fields[SAMPLE_COLUMNS];
	struct ms_vector vectors[SAMPLE_COLUMNS];
	struct ms_summary summaries[SAMPLE_COLUMNS];
	uint8_t valid[SAMPLE_COLUMNS][SAMPLE_ROWS];
	ms_int128 slots[SAMPLE_COLUMNS][SAMPLE_ROWS];
	struct ms_schema schema;
	struct ms_arena arena;
};

const struct sample *fuzz_sample(void);

/* Parquet files in two segments, and a store with two snapshots. */
struct table {
	struct memory_fs memory;
	struct ms_store store;
};

/* Gives a copy of its own. Close it with memory_fs_release. */
void table_open(struct table *table);
/* Adds a data file, so that an analysis merges it with what is stored. */
void table_grow(struct table *table);
/* Runs an analysis, and gives the table's rows, or MS_UNKNOWN if it fails. */
int64_t table_analyze(const struct ms_analysis *analysis);
/* Reads the store as ms-show and ms-scan do. Any of it may be refused; the first tells whether
 * the store passes ms-show verify. */
bool table_show(const struct table *table);
void table_scan(const struct table *table);

#endif
