/* The least and greatest of many values at once. */
#ifndef MS_STATS_BOUNDS_H
#define MS_STATS_BOUNDS_H

#include "stats/summary.h"

/* Does what ms_summary_enclose would for each of values: a vector's array without nulls, of 1 to
 * MS_STRIDE. Returns whether a NaN was among them. */
bool ms_bounds_add(struct ms_summary *summary, const struct ms_type *type, const void *values,
		   size_t count);

struct ms_key_range {
	int64_t least, most;
};

/* flip is INT64_MAX for doubles, whose bits it puts in order, and 0 for integers. */
struct ms_key_range ms_key_range_of(const void *words, size_t count, int64_t flip);

#endif
