/* Bringing rows in any order into their partitions' files, within a bound on memory and on open
 * files.
 *
 * Rows collect in one buffer. When that is full it is sorted by partition: a few large partitions
 * go straight to files that stay open, and the others to a spill. At the end the spill comes back
 * through the same buffer, a partition at a time, so that each of those gets one file too. */
#ifndef MS_CTAS_DISTRIBUTE_H
#define MS_CTAS_DISTRIBUTE_H

#include "ctas/series.h"

struct ms_distributor;

/* Borrows destination. */
struct ms_distributor *ms_distributor_new(struct ms_destination *destination, size_t memory);
void ms_distributor_destroy(struct ms_distributor *distributor); /* accepts NULL */

/* An ms_batch_fn for the query's result. */
MS_CHECKED enum ms_status ms_distributor_add(void *distributor, const struct ms_batch *batch,
					     struct ms_error *err);
/* Completes all files. */
MS_CHECKED enum ms_status ms_distributor_finish(struct ms_distributor *distributor,
						size_t *partitions, struct ms_error *err);

#endif
