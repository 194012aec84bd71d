/* Expanding Snappy, which is the largest cost in reading most Parquet. On such pages Debian's
 * library takes about 1.8 times as long. */
#ifndef MS_FORMAT_SNAPPY_H
#define MS_FORMAT_SNAPPY_H

#include "base/buf.h"

/* in is a block's elements, after its size. False unless they make exactly size bytes. out is
 * followed by MS_BUF_SLACK bytes. */
MS_CHECKED bool ms_snappy_expand(struct ms_bytes in, uint8_t *out, size_t size);

#endif
