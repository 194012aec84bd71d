/* Compression of whole blocks, as Parquet pages and Avro blocks have it. */
#ifndef MS_FORMAT_CODEC_H
#define MS_FORMAT_CODEC_H

#include "base/buf.h"

enum ms_codec {
	MS_CODEC_NONE,
	MS_CODEC_SNAPPY,
	MS_CODEC_GZIP,	  /* one or more members, or a zlib stream */
	MS_CODEC_DEFLATE, /* raw */
	MS_CODEC_ZSTD,
	MS_CODEC_BROTLI,
	MS_CODEC_LZ4_RAW,
	MS_CODEC_LZ4_HADOOP, /* or raw, as old Arrow wrote under this name */
};

/* Appends exactly size bytes, or fails. A size that in cannot hold is refused unallocated. */
MS_CHECKED enum ms_status ms_decompress(enum ms_codec codec, struct ms_bytes in, size_t size,
					struct ms_buf *out, struct ms_error *err);
/* For a block of unknown size, in none, snappy, deflate or zstd. MS_ELIMIT past most bytes. */
MS_CHECKED enum ms_status ms_decompress_up_to(enum ms_codec codec, struct ms_bytes in, size_t most,
					      struct ms_buf *out, struct ms_error *err);
/* Appends, in none, snappy, gzip, deflate or zstd. */
void ms_compress(enum ms_codec codec, struct ms_bytes in, struct ms_buf *out);

#endif
