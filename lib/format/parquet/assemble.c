#include "format/parquet/assemble.h"

static bool starts_slot(const struct ms_pq_entries *entries, size_t index,
			struct ms_pq_levels levels)
{
	return !entries->repetitions || (entries->repetitions[index] <= levels.repetition &&
					 entries->definitions[index] >= levels.slot_definition);
}

static void find_slots(struct ms_arena *arena, const struct ms_pq_node *node,
		       const struct ms_pq_entries *entries, struct ms_vector *out)
{
	uint8_t *valid;
	size_t rows = 0;

	out->rows = entries->count;
	if (!entries->definitions)
		return;
	valid = ms_arena_take(arena, entries->count);
	for (size_t i = 0; i < entries->count; i++) {
		valid[rows] = entries->definitions[i] >= node->levels.definition;
		rows += starts_slot(entries, i, node->levels);
	}
	out->rows = rows;
	out->valid = memchr(valid, 0, rows) ? valid : NULL;
}

/* Returns the number of elements in all. */
static size_t find_offsets(struct ms_arena *arena, const struct ms_pq_node *node,
			   const struct ms_pq_entries *entries, struct ms_vector *out)
{
	uint32_t *offsets = ms_arena_take(arena, (out->rows + 1) * sizeof(*offsets));
	uint32_t elements = 0;
	size_t row = 0;

	for (size_t i = 0; i < entries->count; i++) {
		offsets[row] = elements;
		row += starts_slot(entries, i, node->levels);
		elements += starts_slot(entries, i, node->children[0].levels);
	}
	offsets[row] = elements;
	out->offsets = offsets;
	return elements;
}

static bool is_null_with(const struct ms_vector *child, const struct ms_vector *parent)
{
	for (size_t row = 0; parent->valid && row < parent->rows; row++)
		if (!parent->valid[row] && !ms_vector_is_null(child, row))
			return false;
	return true;
}

bool ms_pq_assemble(struct ms_arena *arena, const struct ms_pq_node *node,
		    const struct ms_pq_entries *leaves, struct ms_vector *out)
{
	const struct ms_type *type = &node->field->type;
	struct ms_vector *children;
	size_t child_rows;

	if (!node->children) {
		*out = leaves->vector;
		return true;
	}
	children = ms_arena_alloc(arena, type->children.count, sizeof(*children));
	*out = (struct ms_vector){ .type = type, .children = children };
	find_slots(arena, node, leaves, out);
	child_rows = type->kind == MS_STRUCT ? out->rows : find_offsets(arena, node, leaves, out);
	for (size_t i = 0; i < type->children.count; i++) {
		const struct ms_pq_node *child = &node->children[i];

		if (!ms_pq_assemble(arena, child, leaves + (child->first_leaf - node->first_leaf),
				    &children[i]) ||
		    children[i].rows != child_rows ||
		    (type->kind == MS_STRUCT && !is_null_with(&children[i], out)))
			return false;
	}
	return true;
}
