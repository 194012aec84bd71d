#include "format/parquet/delta.h"

struct ms_pq_delta ms_pq_delta_on(struct ms_bytes in)
{
	struct ms_pq_delta delta = { .in = ms_cursor_on(in) };
	uint64_t block_size = ms_unpack_varint(&delta.in);

	delta.miniblocks = ms_unpack_varint(&delta.in);
	delta.left = ms_unpack_varint(&delta.in);
	delta.last = (uint64_t)ms_unpack_long(&delta.in);
	if (delta.miniblocks && block_size <= UINT32_MAX && block_size % delta.miniblocks == 0)
		delta.position = delta.miniblock_size = block_size / delta.miniblocks;
	if (delta.in.damaged || delta.miniblock_size == 0 || delta.miniblock_size % 8 != 0)
		delta.left = 0;
	return delta;
}

static bool start_miniblock(struct ms_pq_delta *delta)
{
	struct ms_cursor *in = &delta->in;
	size_t used = MS_MIN(delta->left, delta->miniblock_size);

	if (delta->widths.size == 0) {
		delta->least_step = (uint64_t)ms_unpack_long(in);
		delta->widths = ms_unpack_raw(in, delta->miniblocks);
		if (in->damaged)
			return false;
	}
	delta->width = *delta->widths.data++;
	delta->widths.size--;
	if (delta->width > 64 || (used * delta->width + 7) / 8 > in->left)
		return false;
	delta->packed = in->at;
	delta->position = 0;
	/* The padding of the last miniblock may be missing. */
	ms_unpack_raw(in, MS_MIN(delta->miniblock_size / 8 * delta->width, in->left));
	return true;
}

static void add_steps(struct ms_pq_delta *delta, size_t count, uint64_t *out)
{
	const unsigned width = delta->width;
	const uint64_t mask = width == 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1;
	const uint64_t least_step = delta->least_step;
	const uint8_t *packed = delta->packed;
	uint64_t last = delta->last;

	for (size_t i = 0, bit = delta->position * width; i < count; i++, bit += width) {
		uint64_t word;

		memcpy(&word, packed + bit / 8, sizeof(word));
		word >>= bit % 8;
		if (width + bit % 8 > 64)
			word |= (uint64_t)packed[bit / 8 + 8] << (64 - bit % 8);
		out[i] = last += least_step + (word & mask);
	}
	delta->last = last;
	delta->position += count;
}

bool ms_pq_delta_read(struct ms_pq_delta *delta, size_t count, uint64_t *out)
{
	if (count > delta->left)
		return false;
	for (size_t step; count > 0; count -= step, out += step, delta->left -= step) {
		if (!delta->started) {
			delta->started = true;
			*out = delta->last;
			step = 1;
			continue;
		}
		if (delta->position == delta->miniblock_size && !start_miniblock(delta))
			return false;
		step = MS_MIN(count, delta->miniblock_size - delta->position);
		add_steps(delta, step, out);
	}
	return true;
}
