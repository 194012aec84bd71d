/* A piece of a kept file, read as batches of matching rows. */
#ifndef MS_SCAN_PIECE_H
#define MS_SCAN_PIECE_H

#include "scan/plan.h"

/* Columns of the query's scope. */
struct ms_selection {
	size_t *columns;
	size_t count;
};

/* A kept file while it is open. Its pieces share one. */
struct ms_opened {
	const struct ms_kept *kept;
	struct ms_source *source;
	struct ms_file now;
	bool changed; /* since it was judged */
	struct ms_schema own;
	struct ms_arena arena;
};

/* opened starts as { kept }. Closing accepts one that failed to open. */
MS_CHECKED enum ms_status ms_opened_open(struct ms_opened *opened, const struct ms_query *query,
					 struct ms_error *err);
void ms_opened_close(struct ms_opened *opened);

/* The batch is lent. It may have no rows, and has no columns without a selection. */
typedef enum ms_status ms_batch_fn(void *context, const struct ms_batch *batch,
				   struct ms_error *err);

/* Reads piece number index of count, in which the file's splits are dealt out in order.
 * selection is NULL where only the number of rows matters. */
MS_CHECKED enum ms_status ms_piece_read(const struct ms_query *query,
					const struct ms_selection *selection,
					const struct ms_opened *opened, size_t index, size_t count,
					ms_batch_fn *take, void *context, struct ms_error *err);

#endif
