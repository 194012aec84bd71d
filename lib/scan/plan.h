/* Pruning: which files and row groups a query has to read. */
#ifndef MS_SCAN_PLAN_H
#define MS_SCAN_PLAN_H

#include "scan/judge.h"

struct ms_kept {
	struct ms_scan_file is;
	/* A file that the snapshot does not describe is kept even with a verdict of none. */
	enum ms_verdict verdict;
	const uint8_t *verdicts; /* NULL, or one for each of its row groups */
};

/* Rows, as far as the metadata decides them. */
struct ms_tally {
	int64_t total, certain, undecided;
};

/* Starts as { 0 }. */
struct ms_plan {
	/* In path order. For a count, without the files that the metadata settles. */
	struct ms_kept *files;
	size_t count;
	int64_t counted; /* the matching rows of those */

	struct ms_explanation told;
	struct ms_tally described;
	double likely; /* matching rows in the other files */
	bool footers_read;
	struct ms_arena arena;
};

MS_CHECKED enum ms_status ms_plan_make(struct ms_plan *out, const struct ms_query *query,
				       struct ms_error *err);
/* Where there are no statistics, prunes further by footers. Reading does that as it goes. */
MS_CHECKED enum ms_status ms_plan_read_footers(struct ms_plan *plan, const struct ms_query *query,
					       struct ms_error *err);
void ms_plan_release(struct ms_plan *plan);

#endif
