/* Gathering what is known of some rows, from paths, the store or footers, for a verdict. */
#ifndef MS_SCAN_JUDGE_H
#define MS_SCAN_JUDGE_H

#include "scan/table.h"
#include "scan/verdict.h"

/* A predicate bound to a table's scope. Threads share it. */
struct ms_query {
	struct ms_scan_table *table;
	const struct ms_predicate *predicate;
	/* A log's unmatched lines are rows too, of which the store knows nothing. */
	bool unmatched;
	bool has_statistics;
	/* For each named column: the snapshot's column whose statistics hold for it, MS_ABSENT if
	 * the described files lack it, or MS_INCOMPARABLE. */
	size_t *stored;
};

#define MS_INCOMPARABLE (MS_ABSENT - 1)

/* unmatched is whether that column is selected. */
MS_CHECKED enum ms_status ms_query_bind(struct ms_query *out, struct ms_scan_table *table,
					const struct ms_expr *where, bool unmatched,
					struct ms_error *err);
/* The share of the table's rows that match, by the snapshot's statistics if there are any. */
double ms_query_share(const struct ms_query *query);

/* For one thread. Starts as { query }. Each call below replaces what it knew of the columns that
 * the call has news of, and gives the verdict on all that it knows. */
struct ms_judge {
	const struct ms_query *query;
	struct ms_summary *summaries; /* for the predicate's columns */
	struct ms_summary *others;    /* for the snapshot's or the table's */
	struct ms_arena scratch;
};

void ms_judge_release(struct ms_judge *judge);

/* Forgets all, and learns what a file's path and time say; of no file if that is NULL. */
enum ms_verdict ms_judge_start(struct ms_judge *judge, const struct ms_file *file);
/* The next stored summaries in the cursor, which the caller checks. */
enum ms_verdict ms_judge_stored(struct ms_judge *judge, struct ms_cursor *in, int64_t rows);
/* The implicit columns of a row group. */
enum ms_verdict ms_judge_row_group(struct ms_judge *judge, const struct ms_split *row_groups,
				   size_t index);
/* Starts afresh, on a row group of an open columnar file. */
enum ms_verdict ms_judge_footer(struct ms_judge *judge, const struct ms_file *file,
				const struct ms_source *source, size_t split);

#endif
