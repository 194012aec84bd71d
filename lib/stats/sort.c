#include "stats/sort.h"

#include "base/buf.h"
#include "stats/bounds.h"

#define SHORT_RUN 24
#define WIDEST_DIGIT 11

static unsigned bit_length(uint64_t value)
{
	return 64 - (unsigned)__builtin_clzll(value);
}

static void insertion_sort(int64_t *keys, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		int64_t key = keys[i];
		size_t at = i;

		for (; at && keys[at - 1] > key; at--)
			keys[at] = keys[at - 1];
		keys[at] = key;
	}
}

static inline uint64_t top_of(int64_t key, int64_t least, unsigned shift)
{
	return ((uint64_t)key - (uint64_t)least) >> shift;
}

/* Two counting passes, by the two digits of top_of. */
static void sort_tops(int64_t *keys, int64_t *spare, size_t count, int64_t least, unsigned shift,
		      unsigned digit)
{
	uint32_t low[1 << WIDEST_DIGIT], high[1 << WIDEST_DIGIT], low_sum = 0, high_sum = 0;
	size_t radix = (size_t)1 << digit;

	memset(low, 0, radix * sizeof(*low));
	memset(high, 0, radix * sizeof(*high));
	for (size_t i = 0; i < count; i++) {
		uint64_t top = top_of(keys[i], least, shift);

		low[top & (radix - 1)]++;
		high[top >> digit]++;
	}
	for (size_t i = 0; i < radix; i++) {
		uint32_t lows = low[i], highs = high[i];

		low[i] = low_sum;
		high[i] = high_sum;
		low_sum += lows;
		high_sum += highs;
	}
	for (size_t i = 0; i < count; i++)
		spare[low[top_of(keys[i], least, shift) & (radix - 1)]++] = keys[i];
	for (size_t i = 0; i < count; i++)
		keys[high[top_of(spare[i], least, shift + digit)]++] = spare[i];
}

/* The top bits in which keys differ nearly settle their order. The few that tie on those are
 * sorted again among themselves. */
void ms_sort_keys(int64_t *keys, int64_t *spare, size_t count)
{
	struct ms_key_range range;
	unsigned bits, digit, shift;

	if (count <= SHORT_RUN) {
		insertion_sort(keys, count);
		return;
	}
	range = ms_key_range_of(keys, count, 0);
	if (range.least == range.most)
		return;
	bits = bit_length(top_of(range.most, range.least, 0));
	digit = MS_MIN(bit_length(count) / 2 + 3, WIDEST_DIGIT);
	digit = MS_MIN(digit, (bits + 1) / 2);
	shift = bits > 2 * digit ? bits - 2 * digit : 0;
	sort_tops(keys, spare, count, range.least, shift, digit);
	for (size_t end = 1; shift && end < count; end++) {
		size_t start = end;
		uint64_t top;

		if (keys[end - 1] <= keys[end])
			continue;
		top = top_of(keys[end], range.least, shift);
		while (start && top_of(keys[start - 1], range.least, shift) == top)
			start--;
		while (end < count && top_of(keys[end], range.least, shift) == top)
			end++;
		ms_sort_keys(keys + start, spare, end - start);
	}
}
