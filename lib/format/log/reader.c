/* Logs: a row for each line that the regex matches. */
#include <inttypes.h>
#include <stdatomic.h>

#include "base/text.h"
#include "format/log/config.h"
#include "format/log/layout.h"
#include "format/text/lines.h"
#include "schema/cells.h"
#include "schema/match.h"

/* Lines times columns in a batch, at most. */
#define BATCH_CELLS ((size_t)1 << 18)

struct log {
	struct ms_log_layout layout;
	struct ms_log_config config;
	uint64_t start; /* past --skip-lines */
	/* Unmatched lines: in each split the most that any reader has met, and their sum. */
	atomic_int_least64_t *unmatched_in, unmatched;
};

/* A wanted column that the log has. */
struct column {
	size_t group, slot;
	const struct ms_converter *converter;
	struct ms_bytes *text;
	uint8_t *valid;
};

struct reader {
	const struct ms_data_file *file;
	const struct ms_request *request;
	struct log *log;
	size_t split;
	int64_t unmatched;
	struct ms_lines lines;
	struct ms_matcher *matcher;
	struct column *columns;
	size_t column_count;
	/* Of the batch's rows. */
	struct ms_bytes *text;
	uint8_t *matched;
	size_t capacity;
	struct ms_arena arena, batch_arena;
};

static enum ms_status find_start(const struct ms_data_file *file, uint64_t *start,
				 struct ms_error *err)
{
	struct ms_window window;
	enum ms_status status = ms_window_open(&window, file, 0, err);

	for (int64_t left = file->options->skip_lines; left > 0 && status == MS_OK; left--) {
		if (window.ended && window.at == window.size)
			break;
		status = ms_window_skip_line(&window, err);
	}
	*start = window.offset + window.at;
	ms_window_close(&window);
	return status;
}

static enum ms_status log_open(struct ms_data_file *file, struct ms_error *err)
{
	struct log *log = file->state = ms_arena_alloc(&file->arena, 1, sizeof(*log));
	struct ms_log_config *config = &log->config;

	if (ms_log_config_resolve(&file->arena, file->options, config, err) != MS_OK)
		return ms_error_status(err);
	if (!config->regex)
		return ms_fail(
			err, MS_EUSAGE,
			"a log needs a regex; give --regex, --log-preset or --format-config");
	if (ms_log_layout_make(&log->layout, &file->arena, config->regex, &config->columns,
			       file->options->provided, &file->levels, err) != MS_OK)
		return ms_error_status(err);
	ms_text_split(file);
	file->schema = log->layout.columns;
	log->unmatched_in =
		ms_arena_alloc(&file->arena, file->split_count, sizeof(*log->unmatched_in));
	return file->options->skip_lines ? find_start(file, &log->start, err) : MS_OK;
}

static void log_close(struct ms_data_file *file)
{
	struct log *log = file->state;

	if (log)
		ms_regex_free(log->layout.regex);
}

static enum ms_status log_begin(void **out, const struct ms_data_file *file, size_t split,
				const struct ms_request *request, struct ms_error *err)
{
	struct reader *reader = *out = ms_alloc(1, sizeof(*reader));
	struct ms_arena *arena = &reader->arena;
	size_t *found = ms_arena_alloc(arena, request->table->count, sizeof(*found));
	size_t capacity = MS_MIN(MS_BATCH_ROWS, BATCH_CELLS / (request->wanted_count + 1) + 1);

	reader->file = file;
	reader->request = request;
	reader->log = file->state;
	reader->split = split;
	reader->matcher = ms_matcher_new(reader->log->layout.regex);
	reader->capacity = capacity;
	reader->text = ms_arena_take(arena, capacity * sizeof(*reader->text));
	reader->matched = ms_arena_take(arena, capacity);
	reader->columns = ms_arena_alloc(arena, request->wanted_count, sizeof(*reader->columns));
	ms_schema_match(request->table, &file->schema, found);
	for (size_t slot = 0; slot < request->wanted_count; slot++) {
		size_t group = found[request->wanted[slot]];
		struct column *column;

		if (group == MS_ABSENT)
			continue;
		column = &reader->columns[reader->column_count++];
		*column = (struct column){ group, slot };
		column->text = ms_arena_take(arena, capacity * sizeof(*column->text));
		column->valid = ms_arena_take(arena, capacity);
		if (ms_converter_new(&column->converter, arena, &file->schema.fields[group], err))
			return ms_error_status(err);
	}
	return ms_lines_open(&reader->lines, file, split, err);
}

static enum ms_status locate(const struct reader *reader, struct ms_bytes line,
			     struct ms_error *err)
{
	return ms_text_locate(reader->file, ms_window_offset_of(&reader->lines.window, line.data),
			      err);
}

static bool is_skipped(const struct reader *reader, struct ms_bytes line)
{
	return ms_window_offset_of(&reader->lines.window, line.data) < reader->log->start;
}

static enum ms_status fail_unmatched(const struct reader *reader, struct ms_bytes line,
				     struct ms_error *err)
{
	struct ms_buf shown = { 0 };

	ms_text_excerpt(&shown, line, MS_LINE_SHOWN);
	ms_error_set(err, MS_ECORRUPT,
		     "more than %" PRId64 " lines do not match the regex, such as %s; "
		     "mend the regex, which must match a whole line, or raise --max-errors",
		     reader->log->config.max_errors, ms_buf_text(&shown));
	ms_buf_release(&shown);
	return locate(reader, line, err);
}

/* Counts down *allowed by a split's unmatched lines, and fails at the first beyond. */
static enum ms_status recount_split(struct reader *reader, size_t split, int64_t *allowed,
				    struct ms_error *err)
{
	ms_lines_close(&reader->lines);
	if (ms_lines_open(&reader->lines, reader->file, split, err) != MS_OK)
		return ms_error_status(err);
	for (size_t count = 1; count;) {
		if (ms_lines_next(&reader->lines, reader->text, reader->capacity, &count, err))
			return ms_error_status(err);
		for (size_t i = 0; i < count; i++) {
			const size_t *spans;

			if (is_skipped(reader, reader->text[i]))
				continue;
			if (ms_matcher_run(reader->matcher, reader->text[i], &spans, err) != MS_OK)
				return locate(reader, reader->text[i], err);
			if (!spans && (*allowed)-- == 0)
				return fail_unmatched(reader, reader->text[i], err);
		}
	}
	return MS_OK;
}

/* Which reader passes the limit is chance, so the line to name is sought from the start. */
static enum ms_status fail_too_many(struct reader *reader, struct ms_error *err)
{
	int64_t allowed = reader->log->config.max_errors;

	for (size_t split = 0; split < reader->file->split_count; split++)
		if (recount_split(reader, split, &allowed, err) != MS_OK)
			return ms_error_status(err);
	return ms_fail(err, MS_EIO, "the file changed while it was read");
}

/* A split may be read more than once, and still counts once. */
static bool is_over_limit(struct reader *reader)
{
	struct log *log = reader->log;
	atomic_int_least64_t *most = &log->unmatched_in[reader->split];
	int_least64_t known = atomic_load(most);

	while (known < reader->unmatched)
		if (atomic_compare_exchange_weak(most, &known, reader->unmatched))
			atomic_fetch_add(&log->unmatched, reader->unmatched - known);
	return atomic_load(&log->unmatched) > log->config.max_errors;
}

static void add_row(struct reader *reader, size_t row, struct ms_bytes line, const size_t *spans)
{
	const struct column *end = reader->columns + reader->column_count;

	reader->text[row] = line;
	reader->matched[row] = spans != NULL;
	for (const struct column *column = reader->columns; column < end; column++) {
		size_t at = 2 * column->group;
		bool valid = spans && spans[at] != SIZE_MAX;

		column->text[row] =
			valid ? ms_bytes_at(line.data + spans[at], spans[at + 1] - spans[at])
			      : ms_bytes_at(line.data, 0);
		column->valid[row] = valid;
	}
}

/* Turns the lines in reader->text into rows. */
static enum ms_status match_lines(struct reader *reader, size_t count, size_t *rows,
				  struct ms_error *err)
{
	for (size_t i = 0; i < count; i++) {
		struct ms_bytes line = reader->text[i];
		const size_t *spans;

		if (is_skipped(reader, line))
			continue;
		if (ms_matcher_run(reader->matcher, line, &spans, err) != MS_OK)
			return locate(reader, line, err);
		reader->unmatched += !spans;
		if (!spans && !reader->request->unmatched && is_over_limit(reader))
			return fail_too_many(reader, err);
		if (spans || reader->request->unmatched)
			add_row(reader, (*rows)++, line, spans);
	}
	return MS_OK;
}

static const uint8_t *unless_full(const uint8_t *valid, size_t rows)
{
	return memchr(valid, 0, rows) ? valid : NULL;
}

static enum ms_status convert(struct reader *reader, const struct column *column, size_t rows,
			      struct ms_vector *out, struct ms_error *err)
{
	const struct ms_format_options *options = reader->file->options;
	struct ms_cells cells = { column->text, .count = rows,
				  .decimal_comma = options->decimal_comma, .padded = true };
	size_t misfit;

	for (size_t i = 0; i < options->nulls.count; i++) {
		struct ms_bytes null = ms_bytes_of(options->nulls.items[i]);

		for (size_t row = 0; row < rows; row++)
			column->valid[row] &= !ms_bytes_equal(column->text[row], null);
	}
	cells.valid = unless_full(column->valid, rows);
	if (ms_converter_run(column->converter, &reader->batch_arena, &cells, NULL, out, &misfit,
			     err) != MS_OK)
		return locate(reader, reader->text[misfit], err);
	if (reader->request->unmatched) {
		/* Such a row takes no defaults. */
		for (size_t row = 0; row < rows; row++)
			column->valid[row] = reader->matched[row] && !ms_vector_is_null(out, row);
		out->valid = unless_full(column->valid, rows);
	}
	return MS_OK;
}

static struct ms_vector lines_where(struct reader *reader, size_t rows, bool matched)
{
	static const struct ms_type text = { MS_STRING };
	uint8_t *valid = ms_arena_take(&reader->batch_arena, rows);

	for (size_t row = 0; row < rows; row++)
		valid[row] = reader->matched[row] == matched;
	return (struct ms_vector){ &text, rows, unless_full(valid, rows), .bytes = reader->text };
}

static enum ms_status log_next(void *state, struct ms_batch *batch, struct ms_error *err)
{
	struct reader *reader = state;
	size_t count;

	batch->rows = 0;
	do {
		if (ms_lines_next(&reader->lines, reader->text, reader->capacity, &count, err) ||
		    match_lines(reader, count, &batch->rows, err))
			return ms_error_status(err);
	} while (count && !batch->rows);
	if (!batch->rows)
		return MS_OK;
	ms_arena_reset(&reader->batch_arena);
	for (size_t i = 0; i < reader->column_count; i++) {
		const struct column *column = &reader->columns[i];

		if (convert(reader, column, batch->rows, &batch->columns[column->slot], err))
			return ms_error_status(err);
	}
	if (reader->request->raw)
		batch->raw = lines_where(reader, batch->rows, true);
	if (reader->request->unmatched)
		batch->unmatched = lines_where(reader, batch->rows, false);
	return MS_OK;
}

static void log_end(void *state)
{
	struct reader *reader = state;

	ms_lines_close(&reader->lines);
	ms_matcher_free(reader->matcher);
	ms_arena_release(&reader->arena);
	ms_arena_release(&reader->batch_arena);
	free(reader);
}

static const char *log_advice(const struct ms_data_file *file)
{
	struct log *log = file->state;

	if (log->config.preset_unused)
		return "--log-preset has no effect, since a regex is given or remembered too; "
		       "--reset-options forgets it";
	if (!atomic_load(&log->unmatched))
		return NULL;
	return "lines that do not match the regex were left out; "
	       "ms-scan --where '_unmatched_rows IS NOT NULL' --columns _unmatched_rows shows them";
}

const struct ms_format ms_format_log = {
	.name = "LOG",
	.open = log_open,
	.close = log_close,
	.begin = log_begin,
	.next = log_next,
	.end = log_end,
	.advice = log_advice,
};
