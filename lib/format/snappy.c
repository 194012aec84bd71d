#include "format/snappy.h"

/* An element starts with a tag, whose two low bits say what it is: a literal, or a copy of
 * earlier output whose distance follows in 1, 2 or 4 bytes. */
enum { LITERAL, COPY_1, COPY_2, COPY_4 };

#define LONGEST_IN_TAG 60
#define CHUNK 16

#define LENGTH(tag) (((tag)&3) == COPY_1 ? ((tag) >> 2 & 7) + 4 : ((tag) >> 2) + 1)
#define HIGH_DISTANCE(tag) (((tag)&3) == COPY_1 ? (tag) >> 5 << 8 : 0)
#define DISTANCE_MASK(tag) (((tag)&3) == COPY_4 ? UINT32_MAX : (1U << 8 * ((tag)&3)) - 1)

#define TAG(tag) \
	{ \
		DISTANCE_MASK(tag), HIGH_DISTANCE(tag), LENGTH(tag) \
	}
#define TAGS_4(tag) TAG(tag), TAG((tag) + 1), TAG((tag) + 2), TAG((tag) + 3)
#define TAGS_16(tag) TAGS_4(tag), TAGS_4((tag) + 4), TAGS_4((tag) + 8), TAGS_4((tag) + 12)
#define TAGS_64(tag) TAGS_16(tag), TAGS_16((tag) + 16), TAGS_16((tag) + 32), TAGS_16((tag) + 48)

static const struct tag {
	uint32_t distance_mask;
	uint16_t high_distance;
	uint16_t length;
} tags[256] = { TAGS_64(0), TAGS_64(64), TAGS_64(128), TAGS_64(192) };

struct stream {
	const uint8_t *in, *in_end;
	uint8_t *start, *out, *out_end;
};

static inline void move_chunk(uint8_t *to, const uint8_t *from)
{
	uint8_t chunk[CHUNK];

	memcpy(chunk, from, CHUNK);
	memcpy(to, chunk, CHUNK);
}

/* A copy may overlap what it makes, and so repeat it. */
static inline void copy(uint8_t *out, size_t distance, size_t length)
{
	const uint8_t *from = out - distance, *end = out + length;

	for (; distance < CHUNK && out < end; out += distance, distance *= 2)
		move_chunk(out, from);
	for (; out < end; out += CHUNK, from += CHUNK)
		move_chunk(out, from);
}

static inline bool take_number(struct stream *stream, size_t size, size_t *out)
{
	if (size > (size_t)(stream->in_end - stream->in))
		return false;
	*out = 0;
	for (size_t i = 0; i < size; i++)
		*out |= (size_t)*stream->in++ << 8 * i;
	return true;
}

static inline bool expand_any(struct stream *stream)
{
	unsigned tag = *stream->in++, kind = tag & 3;
	size_t length = tags[tag].length, room = (size_t)(stream->out_end - stream->out), distance;

	if (kind == LITERAL) {
		if (length > LONGEST_IN_TAG) {
			if (!take_number(stream, length - LONGEST_IN_TAG, &length))
				return false;
			length++;
		}
		if (length > room || length > (size_t)(stream->in_end - stream->in))
			return false;
		memcpy(stream->out, stream->in, length);
		stream->in += length;
	} else {
		if (!take_number(stream, kind == COPY_4 ? 4 : kind, &distance))
			return false;
		distance += tags[tag].high_distance;
		if (length > room || distance - 1 >= (size_t)(stream->out - stream->start))
			return false;
		copy(stream->out, distance, length);
	}
	stream->out += length;
	return true;
}

/* Literals and copies alternate at random, so this treats them alike, without a branch. It
 * stops at an element that is long, overlaps itself, is damaged or is near an end. */
static inline void expand_short(struct stream *stream)
{
	const uint8_t *in = stream->in;
	uint8_t *out = stream->out;

	while (stream->in_end - in > CHUNK + 1 && stream->out_end - out >= CHUNK) {
		size_t tag = *in, kind = tag & 3, length = tags[tag].length, distance;
		size_t if_literal = (size_t)0 - (kind == LITERAL);
		uint32_t following;

		memcpy(&following, in + 1, sizeof(following));
		distance = (following & tags[tag].distance_mask) + tags[tag].high_distance;
		if (length > CHUNK || kind == COPY_4 || distance > (size_t)(out - stream->start) ||
		    (distance | if_literal) < length)
			break;
		move_chunk(out, kind == LITERAL ? in + 1 : out - distance);
		in += 1 + kind + (((tag >> 2) + 1) & if_literal);
		out += length;
	}
	stream->in = in;
	stream->out = out;
}

bool ms_snappy_expand(struct ms_bytes in, uint8_t *out, size_t size)
{
	struct stream stream = { in.data, in.data + in.size, out, out, out + size };

	while (stream.in < stream.in_end) {
		expand_short(&stream);
		if (!expand_any(&stream))
			return false;
	}
	return stream.out == stream.out_end;
}
