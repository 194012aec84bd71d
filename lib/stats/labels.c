#include "stats/labels.h"

#include "stats/words.h"

#define MOST_LABELS 64
#define LONGEST_LABEL 32
#define PICKS_PER_RATE 2048
#define MOST_ROWS ((uint64_t)1 << 56)

struct ms_label {
	uint64_t head; /* the first eight bytes, which nearly always tell labels apart */
	uint64_t rows;
	size_t size;
	uint8_t text[LONGEST_LABEL];
};

void ms_labels_release(struct ms_labels *labels)
{
	free(labels->items);
}

static void give_up(struct ms_labels *labels)
{
	ms_labels_release(labels);
	*labels = (struct ms_labels){ .given_up = true };
}

static struct ms_bytes text_of(const struct ms_label *label)
{
	return ms_bytes_at(label->text, label->size);
}

static void insert(struct ms_labels *labels, size_t at, struct ms_bytes text, uint64_t head,
		   uint64_t rows)
{
	struct ms_label *label;

	if (labels->given_up || labels->count == MOST_LABELS || text.size > LONGEST_LABEL) {
		give_up(labels);
		return;
	}
	labels->items = ms_grow(labels->items, labels->count, sizeof(*label));
	label = &labels->items[at];
	memmove(label + 1, label, (labels->count++ - at) * sizeof(*label));
	*label = (struct ms_label){ head, rows, text.size };
	if (text.size)
		memcpy(label->text, text.data, text.size);
}

static inline void tally(struct ms_labels *labels, struct ms_bytes text, uint64_t rows)
{
	uint64_t head = __builtin_bswap64(ms_load_short(text.data, MS_MIN(text.size, 8)));
	size_t at = 0;

	for (size_t i = 0; i < labels->count; i++)
		at += labels->items[i].head < head;
	for (; at < labels->count && labels->items[at].head == head; at++) {
		struct ms_label *label = &labels->items[at];
		int order = label->size == text.size && text.size <= 8
				    ? 0
				    : ms_bytes_compare(text_of(label), text);

		if (order == 0) {
			label->rows = MS_MIN(label->rows + rows, MOST_ROWS);
			return;
		}
		if (order > 0)
			break;
	}
	insert(labels, at, text, head, rows);
}

static uint64_t run_length(const struct ms_labels *labels)
{
	return (uint64_t)1 << labels->picks / PICKS_PER_RATE;
}

void ms_labels_add(struct ms_labels *labels, const struct ms_vector *vector)
{
	while (!labels->given_up && labels->skip < vector->rows) {
		size_t row = labels->skip;
		uint64_t offset;

		/* Nulls do not slow the sampling, or a sparse column would get too few picks. */
		if (!ms_vector_is_null(vector, row)) {
			tally(labels, vector->bytes[vector->indices ? vector->indices[row] : row],
			      run_length(labels));
			labels->picks++;
		}
		offset = ms_random_below(&labels->random, run_length(labels));
		labels->skip += labels->rest + 1 + offset;
		labels->rest = run_length(labels) - 1 - offset;
	}
	labels->skip -= vector->rows;
}

void ms_labels_merge(struct ms_labels *into, const struct ms_labels *other)
{
	if (other->given_up)
		give_up(into);
	for (size_t i = 0; i < other->count; i++)
		tally(into, text_of(&other->items[i]), other->items[i].rows);
}

void ms_labels_pack(struct ms_buf *out, const struct ms_labels *labels)
{
	ms_pack_long(out, labels->given_up ? -1 : (int64_t)labels->count);
	for (size_t i = 0; i < labels->count; i++) {
		ms_pack_bytes(out, text_of(&labels->items[i]));
		ms_pack_long(out, (int64_t)labels->items[i].rows);
	}
}

void ms_labels_merge_packed(struct ms_labels *into, struct ms_cursor *in)
{
	int64_t count = ms_unpack_long(in);

	if (count < 0)
		give_up(into);
	for (int64_t i = 0; i < count && !in->damaged; i++) {
		struct ms_bytes text = ms_unpack_bytes(in);

		tally(into, text, ms_unpack_size(in, MOST_ROWS));
	}
}

bool ms_labels_bounds(const struct ms_labels *labels, size_t buckets, struct ms_value *bounds)
{
	ms_uint128 total = 0, below = 0;

	for (size_t i = 0; i < labels->count; i++)
		total += labels->items[i].rows;
	for (size_t i = 0, at = 0; labels->count && i <= buckets; i++) {
		while ((below + labels->items[at].rows) * buckets < total * i)
			below += labels->items[at++].rows;
		bounds[i] = (struct ms_value){ .bytes = text_of(&labels->items[at]) };
	}
	return labels->count != 0;
}
