/* The hash that Iceberg's Theta sketches use. It is part of the store's format. */
#ifndef MS_STATS_MURMUR_H
#define MS_STATS_MURMUR_H

#include "schema/type.h"

#define MS_THETA_SEED 9001

/* The first half of MurmurHash3_x64_128. */
uint64_t ms_murmur(struct ms_bytes bytes, uint64_t seed);

/* The 63-bit hashes of at most MS_STRIDE values (a vector's array), each as Iceberg serializes
 * a single value. */
void ms_murmur_values(const struct ms_type *type, const void *values, size_t count,
		      int64_t *hashes);

#endif
