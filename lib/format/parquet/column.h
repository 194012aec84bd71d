/* Reading one leaf of one row group, some whole rows at a time. */
#ifndef MS_FORMAT_PARQUET_COLUMN_H
#define MS_FORMAT_PARQUET_COLUMN_H

#include "format/parquet/leaf.h"
#include "schema/vector.h"

struct ms_pq_column;

/* Borrowed until the next call on the column. */
struct ms_pq_entries {
	size_t count;
	const uint8_t *repetitions; /* NULL outside lists */
	const uint8_t *definitions; /* NULL if all are the leaf's largest */
	struct ms_vector vector;    /* of the entries that are slots of the leaf */
};

/* Borrows all. The chunk has passed ms_pq_chunk_check. */
struct ms_pq_column *ms_pq_column_open(const struct ms_input *input,
				       const struct ms_pq_metadata *metadata,
				       const struct ms_pq_leaf *leaf,
				       const struct ms_pq_chunk *chunk);
void ms_pq_column_close(struct ms_pq_column *column);

/* Lowers *rows, though not to 0, to what the page at hand has ready. Batches that end with
 * their page need no copy, and are all of one encoding. */
MS_CHECKED enum ms_status ms_pq_column_limit(struct ms_pq_column *column, size_t *rows,
					     struct ms_error *err);
/* Follows that call, and takes no more rows than it left. */
MS_CHECKED enum ms_status ms_pq_column_read(struct ms_pq_column *column, size_t rows,
					    struct ms_pq_entries *out, struct ms_error *err);
bool ms_pq_column_at_end(const struct ms_pq_column *column);

#endif
