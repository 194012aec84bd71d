/* DELTA_BINARY_PACKED, on which the other two delta encodings build. */
#ifndef MS_FORMAT_PARQUET_DELTA_H
#define MS_FORMAT_PARQUET_DELTA_H

#include "base/pack.h"

struct ms_pq_delta {
	struct ms_cursor in; /* after the last miniblock that was begun */
	size_t left;	     /* numbers to come */
	bool started;
	uint64_t last, least_step;
	size_t miniblocks, miniblock_size;
	struct ms_bytes widths; /* of the block's miniblocks to come */
	/* The present miniblock. */
	const uint8_t *packed;
	unsigned width;
	size_t position;
};

/* A damaged header leaves no numbers to read. */
struct ms_pq_delta ms_pq_delta_on(struct ms_bytes in);
/* Sums wrap round, so the low half of each is right for 32-bit numbers. */
MS_CHECKED bool ms_pq_delta_read(struct ms_pq_delta *delta, size_t count, uint64_t *out);

#endif
