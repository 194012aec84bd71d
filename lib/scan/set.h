/* Sets of one column's values. Every comparison with literals becomes one, so filtering, pruning
 * and estimating each have a single case to get right. */
#ifndef MS_SCAN_SET_H
#define MS_SCAN_SET_H

#include <math.h>

#include "schema/value.h"

/* A value's key is the value itself, but for a float an integer in the same order. Every key
 * then has a next one, so a set is runs of keys, each from one cut up to the following. */
struct ms_set {
	bool of_bytes;
	bool has_null;
	bool has_first;	       /* the run below the first cut; the runs alternate from there */
	struct ms_value *cuts; /* ascending */
	size_t count;
};

#define MS_NAN_KEY ((int64_t)0x7ff8000000000000)

/* The two zeros share a key, and so do all NaNs. */
static inline int64_t ms_real_key(double real)
{
	int64_t bits;

	memcpy(&bits, &real, sizeof(bits));
	if (isnan(real))
		return MS_NAN_KEY;
	return bits < 0 ? -(bits & INT64_MAX) : bits;
}

double ms_key_real(int64_t key);
struct ms_value ms_key_of(const struct ms_type *type, struct ms_value value);

/* Which run a key lies in: the number of cuts at or below it. */
size_t ms_set_run(const struct ms_set *set, const struct ms_value *key);

static inline bool ms_set_has_run(const struct ms_set *set, size_t run)
{
	return set->has_first != (run & 1);
}

/* key may be null. */
bool ms_set_has(const struct ms_set *set, const struct ms_value *key);

/* What is in at least need of the sets: 1 unites them, and count intersects them. */
struct ms_set ms_set_combine(struct ms_arena *arena, const struct ms_set *sets, size_t count,
			     size_t need);

#endif
