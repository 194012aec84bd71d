/* How often each value occurs in a text column of a few short values, such as flags and states.
 * One over the distinct count is a poor guess at how many rows match one of those.
 *
 * The first 2,048 rows are all counted, then one in two, one in four and so on, so a share's
 * standard error stays below 0.7 points.
 *
 * Any other text is ranked by its first MS_HEAD_BYTES bytes. */
#ifndef MS_STATS_LABELS_H
#define MS_STATS_LABELS_H

#include "stats/quantile.h"

#define MS_HEAD_BYTES 8

/* Starts as { 0 }. */
struct ms_labels {
	struct ms_label *items; /* ascending */
	size_t count;
	bool given_up; /* on a long value, or on too many */
	uint64_t random, picks;
	uint64_t skip, rest; /* rows before the next pick, and after it in its run */

	struct ms_quantile heads; /* of all rows, once given up */
	uint64_t *lent;		  /* the text of the last bounds */
};

void ms_labels_release(struct ms_labels *labels);

void ms_labels_add(struct ms_labels *labels, const struct ms_vector *vector);
void ms_labels_merge(struct ms_labels *into, const struct ms_labels *other);

void ms_labels_pack(struct ms_buf *out, const struct ms_labels *labels);
void ms_labels_merge_packed(struct ms_labels *into, struct ms_cursor *in);

/* As ms_quantile_bounds. The bounds borrow from labels. False too if all heads are alike. */
bool ms_labels_bounds(struct ms_labels *labels, size_t buckets, struct ms_value *bounds);

#endif
