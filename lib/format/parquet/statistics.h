/* What can be trusted of the statistics in a Parquet footer. */
#ifndef MS_FORMAT_PARQUET_STATISTICS_H
#define MS_FORMAT_PARQUET_STATISTICS_H

#include "format/parquet/tree.h"
#include "stats/summary.h"

/* The node is one of tree->columns. A bound is exact only if reading would give the same. */
void ms_pq_summarize(const struct ms_pq_metadata *metadata, const struct ms_pq_tree *tree,
		     const struct ms_pq_row_group *group, const struct ms_pq_node *node,
		     struct ms_summary *out);

#endif
