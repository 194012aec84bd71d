/* The primitives of Avro's binary encoding, in which our own byte strings are written too. */
#ifndef MS_BASE_PACK_H
#define MS_BASE_PACK_H

#include "base/buf.h"

/* Base 128, low bits first. */
void ms_pack_varint(struct ms_buf *out, uint64_t value);
/* Avro's long: a zigzag varint. */
void ms_pack_long(struct ms_buf *out, int64_t value);
/* Eight bytes, little-endian. */
void ms_pack_fixed64(struct ms_buf *out, uint64_t value);
/* Avro's bytes and string: a long, then the content. */
void ms_pack_bytes(struct ms_buf *out, struct ms_bytes bytes);

/* Reading past the end, or a malformed number, sets damaged and yields zeros from then on, so
 * a decoder checks once, at its end. */
struct ms_cursor {
	const uint8_t *at;
	size_t left;
	bool damaged;
};

static inline struct ms_cursor ms_cursor_on(struct ms_bytes bytes)
{
	return (struct ms_cursor){ bytes.data, bytes.size, false };
}

void ms_cursor_spoil(struct ms_cursor *in);
uint64_t ms_unpack_varint(struct ms_cursor *in);
int64_t ms_unpack_long(struct ms_cursor *in);
/* A long from 0 to most. Pass in->left for a count of items that take a byte or more each. */
size_t ms_unpack_size(struct ms_cursor *in, size_t most);
uint64_t ms_unpack_fixed64(struct ms_cursor *in);
/* These two borrow from the input. */
struct ms_bytes ms_unpack_raw(struct ms_cursor *in, size_t size);
struct ms_bytes ms_unpack_bytes(struct ms_cursor *in);

#endif
