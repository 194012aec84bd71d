#include "stats/labels.h"

#include "stats/words.h"

#define MOST_LABELS 64
#define LONGEST_LABEL 32
#define PICKS_PER_RATE 2048
#define MOST_ROWS ((uint64_t)1 << 56)

struct ms_label {
	int64_t head; /* the first eight bytes, which nearly always tell labels apart */
	uint64_t rows;
	size_t size;
	uint8_t text[LONGEST_LABEL];
};

void ms_labels_release(struct ms_labels *labels)
{
	free(labels->items);
	ms_quantile_release(&labels->heads);
	free(labels->lent);
}

static void give_up(struct ms_labels *labels)
{
	labels->given_up = true;
	labels->heads.storage = MS_STORAGE_BYTES;
	for (size_t i = 0; i < labels->count; i++)
		ms_quantile_add_key(&labels->heads, labels->items[i].head, labels->items[i].rows);
	labels->count = 0;
}

static struct ms_bytes text_of(const struct ms_label *label)
{
	return ms_bytes_at(label->text, label->size);
}

static void insert(struct ms_labels *labels, size_t at, struct ms_bytes text, int64_t head,
		   uint64_t rows)
{
	struct ms_label *label;

	if (labels->given_up || labels->count == MOST_LABELS || text.size > LONGEST_LABEL) {
		give_up(labels);
		ms_quantile_add_key(&labels->heads, head, rows);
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
	int64_t head = ms_head_key(text);
	size_t at = 0;

	for (size_t i = 0; i < labels->count; i++)
		at += labels->items[i].head < head;
	for (; at < labels->count && labels->items[at].head == head; at++) {
		struct ms_label *label = &labels->items[at];
		int order = label->size == text.size && text.size <= MS_HEAD_BYTES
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
	if (!labels->given_up) {
		labels->skip -= vector->rows;
		return;
	}
	/* The rows before these are counted already. */
	labels->heads.skip += labels->skip;
	labels->skip = 0;
	ms_quantile_add(&labels->heads, vector);
}

void ms_labels_merge(struct ms_labels *into, const struct ms_labels *other)
{
	if (other->given_up) {
		give_up(into);
		ms_quantile_merge(&into->heads, &other->heads);
	}
	for (size_t i = 0; i < other->count; i++)
		tally(into, text_of(&other->items[i]), other->items[i].rows);
}

void ms_labels_pack(struct ms_buf *out, const struct ms_labels *labels)
{
	ms_pack_long(out, labels->given_up ? -1 : (int64_t)labels->count);
	if (labels->given_up)
		ms_quantile_pack(out, &labels->heads);
	for (size_t i = 0; i < labels->count; i++) {
		ms_pack_bytes(out, text_of(&labels->items[i]));
		ms_pack_long(out, (int64_t)labels->items[i].rows);
	}
}

void ms_labels_merge_packed(struct ms_labels *into, struct ms_cursor *in)
{
	int64_t count = ms_unpack_long(in);

	if (count > MOST_LABELS)
		ms_cursor_spoil(in);
	if (count < 0) {
		give_up(into);
		ms_quantile_merge_packed(&into->heads, in);
	}
	for (int64_t i = 0; i < count && !in->damaged; i++) {
		struct ms_bytes text = ms_unpack_bytes(in);

		tally(into, text, ms_unpack_size(in, MOST_ROWS));
	}
}

static bool bounds_of_heads(struct ms_labels *labels, size_t buckets, struct ms_value *bounds)
{
	if (!ms_quantile_bounds(&labels->heads, buckets, bounds) ||
	    bounds[0].integer == bounds[buckets].integer)
		return false;
	labels->lent = ms_realloc(labels->lent, buckets + 1, sizeof(*labels->lent));
	for (size_t i = 0; i <= buckets; i++) {
		uint64_t head = (uint64_t)((int64_t)bounds[i].integer ^ INT64_MIN);
		size_t size = head ? MS_HEAD_BYTES - (size_t)__builtin_ctzll(head) / 8 : 0;

		labels->lent[i] = __builtin_bswap64(head);
		bounds[i] = (struct ms_value){ .bytes = ms_bytes_at(&labels->lent[i], size) };
	}
	return true;
}

bool ms_labels_bounds(struct ms_labels *labels, size_t buckets, struct ms_value *bounds)
{
	ms_uint128 total = 0, below = 0;

	if (labels->given_up)
		return bounds_of_heads(labels, buckets, bounds);
	for (size_t i = 0; i < labels->count; i++)
		total += labels->items[i].rows;
	for (size_t i = 0, at = 0; labels->count && i <= buckets; i++) {
		while ((below + labels->items[at].rows) * buckets < total * i)
			below += labels->items[at++].rows;
		bounds[i] = (struct ms_value){ .bytes = text_of(&labels->items[at]) };
	}
	return labels->count != 0;
}
