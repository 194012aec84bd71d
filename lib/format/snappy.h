/* Expanding Snappy, which is most of the work of reading most Parquet. Debian's library calls
 * memmove for every few bytes, and takes about twice as long. */
#ifndef MS_FORMAT_SNAPPY_H
#define MS_FORMAT_SNAPPY_H

#include "base/buf.h"

/* in is a block's elements, after its size. False unless they make exactly size bytes. out is
 * followed by MS_BUF_SLACK bytes. */
MS_CHECKED bool ms_snappy_expand(struct ms_bytes in, uint8_t *out, size_t size);

#endif
