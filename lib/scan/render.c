#include "scan/render.h"

#include <math.h>
#include <strings.h>

#include "base/text.h"

struct ms_renderer {
	const struct ms_schema *schema;
	enum ms_render_style style;
	struct ms_bytes *prefixes; /* for JSON, what comes before each value: ,"name": */
};

/* Where a cell is in the output, with its prefix. */
struct span {
	size_t start, size;
};

enum { JSON_SPECIAL = 1, CSV_SPECIAL = 2, NOT_ASCII = 4 };

#define ONES 0x0101010101010101u
#define HIGH_BITS (ONES * 0x80)

static void add_json(struct ms_buf *out, const struct ms_vector *vector, size_t row);

/* Not 0 if any of the eight bytes is less than limit. */
static uint64_t any_below(uint64_t word, uint8_t limit)
{
	return (word - ONES * limit) & ~word & HIGH_BITS;
}

static uint64_t any_equal(uint64_t word, uint8_t byte)
{
	return any_below(word ^ (ONES * byte), 1);
}

/* Which kinds of bytes the text may hold. Most has none, and is then copied whole. */
static inline unsigned classify(struct ms_bytes text)
{
	uint64_t both = 0, json = 0, csv = 0, high = 0;

	for (size_t at = 0; at < text.size; at += 8) {
		uint64_t word = ONES * 'a';

		if (text.size >= 8)
			memcpy(&word, text.data + MS_MIN(at, text.size - 8), 8);
		else
			for (size_t i = 0; i < text.size; i++)
				word = word << 8 | text.data[i];
		both |= any_below(word, ' ') | any_equal(word, '"');
		json |= any_equal(word, '\\');
		csv |= any_equal(word, ',');
		high |= word & HIGH_BITS;
	}
	return ((both | json) ? JSON_SPECIAL : 0) | ((both | csv) ? CSV_SPECIAL : 0) |
	       (high ? NOT_ASCII : 0);
}

static void add_json_escaped(struct ms_buf *out, struct ms_bytes text)
{
	static const char letters[] = {
		['\b'] = 'b', ['\t'] = 't', ['\n'] = 'n',  ['\f'] = 'f',
		['\r'] = 'r', ['"'] = '"',  ['\\'] = '\\',
	};

	for (size_t i = 0; i < text.size; i++) {
		uint8_t byte = text.data[i];

		if (byte < sizeof(letters) && letters[byte])
			ms_buf_add(out, (char[]){ '\\', letters[byte] }, 2);
		else if (byte < ' ')
			ms_buf_printf(out, "\\u%04x", byte);
		else
			ms_buf_add_byte(out, byte);
	}
}

static void add_json_string(struct ms_buf *out, struct ms_bytes text)
{
	unsigned kinds = classify(text);

	ms_buf_add_byte(out, '"');
	if ((kinds & NOT_ASCII) && !ms_utf8_valid(text)) {
		struct ms_buf mended = { 0 };

		ms_text_mend(&mended, text);
		add_json_escaped(out, ms_buf_bytes(&mended));
		ms_buf_release(&mended);
	} else if (kinds & JSON_SPECIAL) {
		add_json_escaped(out, text);
	} else {
		ms_buf_add(out, text.data, text.size);
	}
	ms_buf_add_byte(out, '"');
}

static inline size_t slot_of(const struct ms_vector *vector, size_t row)
{
	return vector->indices ? vector->indices[row] : row;
}

/* Leaves the rest of the value unset, which is a good part of the cost of a short cell. */
static inline void add_scalar(struct ms_buf *out, const struct ms_vector *vector, size_t row)
{
	enum ms_storage storage = ms_type_storage(vector->type);
	struct ms_value value;

	if (storage == MS_STORAGE_INT64)
		value.integer = vector->int64s[slot_of(vector, row)];
	else if (storage == MS_STORAGE_DOUBLE)
		value.real = vector->doubles[slot_of(vector, row)];
	else
		value = ms_vector_value(vector, row);
	ms_value_format(out, vector->type, &value);
}

static void add_json_scalar(struct ms_buf *out, const struct ms_vector *vector, size_t row)
{
	enum ms_kind kind = vector->type->kind;
	bool literal = kind == MS_BOOLEAN || kind == MS_INTEGER || kind == MS_BIGINT ||
		       ((kind == MS_FLOAT || kind == MS_DOUBLE) &&
			isfinite(vector->doubles[slot_of(vector, row)]));

	if (kind == MS_STRING) {
		add_json_string(out, vector->bytes[slot_of(vector, row)]);
		return;
	}
	if (!literal)
		ms_buf_add_byte(out, '"');
	add_scalar(out, vector, row);
	if (!literal)
		ms_buf_add_byte(out, '"');
}

static void add_json_struct(struct ms_buf *out, const struct ms_vector *vector, size_t row)
{
	const struct ms_schema *fields = &vector->type->children;

	ms_buf_add_byte(out, '{');
	for (size_t i = 0; i < fields->count; i++) {
		if (i)
			ms_buf_add_byte(out, ',');
		add_json_string(out, ms_bytes_of(fields->fields[i].name));
		ms_buf_add_byte(out, ':');
		add_json(out, &vector->children[i], row);
	}
	ms_buf_add_byte(out, '}');
}

/* JSON's keys are strings, so any other key is its text. */
static void add_json_key(struct ms_buf *out, const struct ms_vector *keys, size_t row)
{
	struct ms_buf text = { 0 };

	if (ms_vector_is_null(keys, row))
		ms_buf_add_text(&text, "null");
	else
		ms_render_text(&text, keys, row);
	add_json_string(out, ms_buf_bytes(&text));
	ms_buf_add_byte(out, ':');
	ms_buf_release(&text);
}

static void add_json_items(struct ms_buf *out, const struct ms_vector *vector, size_t row)
{
	bool map = vector->type->kind == MS_MAP;

	ms_buf_add_byte(out, map ? '{' : '[');
	for (size_t i = vector->offsets[row]; i < vector->offsets[row + 1]; i++) {
		if (i > vector->offsets[row])
			ms_buf_add_byte(out, ',');
		if (map)
			add_json_key(out, &vector->children[0], i);
		add_json(out, &vector->children[map], i);
	}
	ms_buf_add_byte(out, map ? '}' : ']');
}

static void add_json(struct ms_buf *out, const struct ms_vector *vector, size_t row)
{
	enum ms_kind kind = vector->type->kind;

	if (ms_vector_is_null(vector, row) || kind == MS_NULL)
		ms_buf_add(out, "null", 4);
	else if (kind == MS_STRUCT)
		add_json_struct(out, vector, row);
	else if (kind == MS_ARRAY || kind == MS_MAP)
		add_json_items(out, vector, row);
	else
		add_json_scalar(out, vector, row);
}

void ms_render_text(struct ms_buf *out, const struct ms_vector *vector, size_t row)
{
	if (ms_type_storage(vector->type) == MS_STORAGE_NONE)
		add_json(out, vector, row);
	else
		add_scalar(out, vector, row);
}

/* Some spreadsheets trim spaces first. */
static bool is_formula(struct ms_bytes text)
{
	size_t at = 0;

	while (at < text.size && text.data[at] == ' ')
		at++;
	return at < text.size && text.data[at] && strchr("=+-@\t\r\n", text.data[at]);
}

static bool is_only_spaces(struct ms_bytes text)
{
	while (text.size && text.data[text.size - 1] == ' ')
		text.size--;
	return text.size == 0;
}

/* Bare, these would read back as null, a blank line or Excel's sep=; line, or lose their byte
 * order mark. */
static bool changes_unquoted(struct ms_bytes text)
{
	return is_only_spaces(text) || (text.size == 2 && memcmp(text.data, "\\N", 2) == 0) ||
	       (text.size == 5 && text.data[3] == '=' &&
		strncasecmp((const char *)text.data, "sep", 3) == 0) ||
	       (text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0);
}

static void add_csv_text(struct ms_buf *out, struct ms_bytes text, enum ms_render_style style)
{
	bool quoted = (classify(text) & CSV_SPECIAL) || changes_unquoted(text);
	uint8_t *at = ms_buf_reserve(out, (quoted ? 2 : 1) * text.size + 3);

	if (quoted)
		*at++ = '"';
	if (style == MS_RENDER_CSV_NO_FORMULAS && is_formula(text))
		*at++ = '\'';
	if (quoted) {
		for (size_t i = 0; i < text.size; i++)
			if ((*at++ = text.data[i]) == '"')
				*at++ = '"';
		*at++ = '"';
	} else {
		at = mempcpy(at, text.data, text.size);
	}
	out->size = (size_t)(at - out->data);
}

static void add_csv_cell(struct ms_buf *out, const struct ms_vector *vector, size_t row,
			 enum ms_render_style style, struct ms_buf *scratch)
{
	enum ms_kind kind = vector->type->kind;

	if (kind == MS_STRING) {
		add_csv_text(out, vector->bytes[slot_of(vector, row)], style);
	} else if (kind == MS_BINARY || ms_type_storage(vector->type) == MS_STORAGE_NONE) {
		scratch->size = 0;
		ms_render_text(scratch, vector, row);
		add_csv_text(out, ms_buf_bytes(scratch), style);
	} else {
		add_scalar(out, vector, row);
	}
}

static void add_cell(const struct ms_renderer *renderer, const struct ms_vector *columns,
		     size_t column, size_t row, struct ms_buf *out, struct ms_buf *scratch)
{
	if (renderer->style == MS_RENDER_JSON) {
		ms_buf_add(out, renderer->prefixes[column].data, renderer->prefixes[column].size);
		add_json(out, &columns[column], row);
		return;
	}
	if (column)
		ms_buf_add_byte(out, ',');
	if (!ms_vector_is_null(&columns[column], row))
		add_csv_cell(out, &columns[column], row, renderer->style, scratch);
	else if (renderer->schema->count == 1)
		ms_buf_add_text(out, "\\N");
}

/* Most cells are short, and one copy of a fixed size into the buffer's slack takes them. */
static inline void repeat_cell(struct ms_buf *out, struct span span)
{
	enum { SHORT = MS_BUF_SLACK / 2 };
	uint8_t cell[SHORT];

	if (span.size > out->capacity - out->size)
		ms_buf_reserve(out, span.size);
	if (span.size <= SHORT)
		memcpy(out->data + out->size, memcpy(cell, out->data + span.start, SHORT), SHORT);
	else
		memcpy(out->data + out->size, out->data + span.start, span.size);
	out->size += span.size;
}

/* written has for each column NULL, or the first cell of each entry of its dictionary. */
static void add_row(const struct ms_renderer *renderer, const struct ms_vector *columns, size_t row,
		    struct span *const *written, struct ms_buf *out, struct ms_buf *scratch)
{
	bool json = renderer->style == MS_RENDER_JSON;

	if (json)
		ms_buf_add_byte(out, '{');
	for (size_t i = 0, count = renderer->schema->count; i < count; i++) {
		struct span *span = written[i] && !ms_vector_is_null(&columns[i], row)
					    ? &written[i][columns[i].indices[row]]
					    : NULL;
		size_t start = out->size;

		if (span && span->size) {
			repeat_cell(out, *span);
			continue;
		}
		add_cell(renderer, columns, i, row, out, scratch);
		if (span)
			*span = (struct span){ start, out->size - start };
	}
	ms_buf_add_byte(out, json ? '}' : '\r');
	ms_buf_add_byte(out, '\n');
}

const struct ms_renderer *ms_renderer_new(struct ms_arena *arena, const struct ms_schema *schema,
					  enum ms_render_style style)
{
	struct ms_renderer *renderer = ms_arena_alloc(arena, 1, sizeof(*renderer));
	struct ms_buf key = { 0 };

	renderer->schema = schema;
	renderer->style = style;
	renderer->prefixes = ms_arena_alloc(arena, schema->count, sizeof(*renderer->prefixes));
	for (size_t i = 0; i < schema->count; i++) {
		key.size = 0;
		ms_buf_add_text(&key, i ? "," : "");
		add_json_string(&key, ms_bytes_of(schema->fields[i].name));
		ms_buf_add_byte(&key, ':');
		renderer->prefixes[i] =
			ms_bytes_at(ms_arena_copy(arena, key.data, key.size), key.size);
	}
	ms_buf_release(&key);
	return renderer;
}

void ms_render_header(const struct ms_renderer *renderer, struct ms_buf *out)
{
	const struct ms_schema *schema = renderer->schema;

	if (renderer->style == MS_RENDER_JSON)
		return;
	for (size_t i = 0; i < schema->count; i++) {
		add_csv_text(out, ms_bytes_of(schema->fields[i].name), renderer->style);
		ms_buf_add_text(out, i + 1 < schema->count ? "," : "\r\n");
	}
}

void ms_render_batch(const struct ms_renderer *renderer, const struct ms_batch *batch,
		     struct ms_buf *out)
{
	struct ms_arena arena = { 0 };
	struct ms_buf scratch = { 0 };
	struct span **written = ms_arena_alloc(&arena, renderer->schema->count, sizeof(*written));

	for (size_t i = 0; i < renderer->schema->count; i++)
		if (batch->columns[i].indices && batch->columns[i].dictionary_size <= batch->rows)
			written[i] = ms_arena_alloc(&arena, batch->columns[i].dictionary_size,
						    sizeof(**written));
	for (size_t row = 0; row < batch->rows; row++)
		add_row(renderer, batch->columns, row, written, out, &scratch);
	ms_buf_release(&scratch);
	ms_arena_release(&arena);
}
