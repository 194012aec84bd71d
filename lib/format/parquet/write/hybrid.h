/* Writing Parquet's bit packing, and its hybrid with run lengths. */
#ifndef MS_FORMAT_PARQUET_WRITE_HYBRID_H
#define MS_FORMAT_PARQUET_WRITE_HYBRID_H

#include "base/buf.h"

/* The bits that numbers up to largest need. */
static inline unsigned ms_hybrid_width(uint32_t largest)
{
	return largest ? 32 - (unsigned)__builtin_clz(largest) : 0;
}

/* Low bits first, padded with zeros to a multiple of eight values. */
void ms_hybrid_put_packed(struct ms_buf *out, const uint32_t *values, size_t count, unsigned width);
void ms_hybrid_put(struct ms_buf *out, const uint32_t *values, size_t count, unsigned width);

#endif
