/* Folding the batches of one column into a summary and a sketch. */
#ifndef MS_STATS_FOLD_H
#define MS_STATS_FOLD_H

#include "schema/vector.h"
#include "stats/sketch.h"

struct ms_fold;

/* Borrows both. With a NULL sketch only summaries are made, and their width is unknown. */
struct ms_fold *ms_fold_new(const struct ms_type *type, struct ms_sketch *sketch);
void ms_fold_destroy(struct ms_fold *fold); /* accepts NULL */

/* Keeps no pointer into the vector. A dictionary costs once per used entry, however many
 * batches share it. Of a STRUCT, ARRAY or MAP only the nulls count. */
void ms_fold_add(struct ms_fold *fold, const struct ms_vector *vector);
/* The summary of the rows added since the last call. The sketch has them all by then. */
void ms_fold_finish(struct ms_fold *fold, struct ms_summary *out);

#endif
