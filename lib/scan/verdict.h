/* What statistics say of a predicate: for certain, and as an estimate. */
#ifndef MS_SCAN_VERDICT_H
#define MS_SCAN_VERDICT_H

#include "scan/condition.h"
#include "store/snapshot.h"

/* SOME promises nothing, so it is always a right answer. */
enum ms_verdict { MS_MATCH_SOME, MS_MATCH_NONE, MS_MATCH_ALL };

/* Both take an item for each of the predicate's columns, and look only at the named ones. */
enum ms_verdict ms_predicate_judge(const struct ms_predicate *predicate,
				   const struct ms_summary *summaries);
/* The likely share of matching rows. detail, and any item of it, may be NULL. */
double ms_predicate_estimate(const struct ms_predicate *predicate,
			     const struct ms_summary *summaries,
			     const struct ms_column_stats *const *detail);

#endif
