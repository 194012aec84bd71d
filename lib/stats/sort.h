/* Sorting hashes and sampled values. */
#ifndef MS_STATS_SORT_H
#define MS_STATS_SORT_H

#include <stddef.h>
#include <stdint.h>

/* Ascending, in linear time. spare has room for count keys too. count is below 2^32. */
void ms_sort_keys(int64_t *keys, int64_t *spare, size_t count);

#endif
