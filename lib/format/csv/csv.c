/* Delimited text as a format.
 *
 * Whether a line end lies inside a quoted cell depends on all the text before it. So the first
 * row of a split is found by skimming the split before, when it is first needed. */
#include <pthread.h>
#include <stdatomic.h>

#include "format/csv/reader.h"

struct csv_file {
	struct ms_csv_layout layout;
	atomic_bool blank_rows;

	pthread_mutex_t lock;
	/* For the first splits, the first row that starts in or after each. */
	uint64_t *starts;
	size_t known;
};

struct csv_split {
	struct ms_csv_reader reader;
	struct csv_file *csv;
	size_t index;
};

static enum ms_status guess(struct ms_data_file *file, struct ms_csv_reader *reader,
			    struct ms_error *err)
{
	const struct ms_schema nothing = { 0 };
	const struct ms_request request = { &nothing, .observe = true };
	struct ms_batch batch;

	reader->end = reader->layout->start + MS_HEAD_BYTES;
	if (ms_csv_reader_start(reader, &request, err) != MS_OK)
		return ms_error_status(err);
	do {
		if (ms_csv_reader_next(reader, &batch, err) != MS_OK)
			return ms_error_status(err);
	} while (batch.rows);
	file->schema = ms_csv_reader_observed(reader, &file->arena);
	return MS_OK;
}

static enum ms_status csv_open(struct ms_data_file *file, struct ms_error *err)
{
	struct csv_file *csv = file->state = ms_arena_alloc(&file->arena, 1, sizeof(*csv));
	struct ms_csv_reader reader = { .layout = &csv->layout };
	enum ms_status status;

	pthread_mutex_init(&csv->lock, NULL);
	ms_text_split(file);
	if ((status = ms_window_open(&reader.window, file, 0, err)) != MS_OK)
		goto out;
	reader.window.step = MS_HEAD_BYTES;
	status = ms_csv_layout_find(&csv->layout, &file->arena, &reader.window, &reader.rows, err);
	if (status != MS_OK)
		goto out;
	*MS_PUSH(csv->starts, csv->known) = csv->layout.start;
	if (!file->skip_guess)
		status = guess(file, &reader, err);
out:
	ms_csv_reader_release(&reader);
	return status;
}

static void csv_close(struct ms_data_file *file)
{
	struct csv_file *csv = file->state;

	pthread_mutex_destroy(&csv->lock);
	free(csv->starts);
}

/* Finds one more start. The caller holds the lock. */
static enum ms_status skim(const struct ms_data_file *file, struct ms_error *err)
{
	struct csv_file *csv = file->state;
	struct ms_window window;
	enum ms_status status = ms_window_open(&window, file, csv->starts[csv->known - 1], err);

	if (status == MS_OK)
		status = ms_csv_skim(&csv->layout.dialect, &window, file->splits[csv->known].offset,
				     err);
	if (status == MS_OK)
		*MS_PUSH(csv->starts, csv->known) = window.offset + window.at;
	ms_window_close(&window);
	return status;
}

static enum ms_status csv_begin(void **out, const struct ms_data_file *file, size_t index,
				const struct ms_request *request, struct ms_error *err)
{
	struct csv_split *split = *out = ms_alloc(1, sizeof(*split));
	struct csv_file *csv = file->state;
	enum ms_status status = MS_OK;

	*split = (struct csv_split){
		{ .layout = &csv->layout, .end = ms_text_split_end(file, index) }, csv, index
	};
	pthread_mutex_lock(&csv->lock);
	while (status == MS_OK && csv->known <= index)
		status = skim(file, err);
	if (status == MS_OK)
		status = ms_window_open(&split->reader.window, file, csv->starts[index], err);
	pthread_mutex_unlock(&csv->lock);
	return status == MS_OK ? ms_csv_reader_start(&split->reader, request, err) : status;
}

/* A split that was read to its end needs no skimming. */
static void share_end(const struct csv_split *split)
{
	const struct ms_window *window = &split->reader.window;
	struct csv_file *csv = split->csv;

	if (pthread_mutex_trylock(&csv->lock) != 0)
		return;
	if (csv->known == split->index + 1)
		*MS_PUSH(csv->starts, csv->known) = window->offset + window->at;
	pthread_mutex_unlock(&csv->lock);
}

static enum ms_status csv_next(void *context, struct ms_batch *batch, struct ms_error *err)
{
	struct csv_split *split = context;

	if (ms_csv_reader_next(&split->reader, batch, err) != MS_OK)
		return ms_error_status(err);
	if (split->reader.blank_rows)
		split->csv->blank_rows = true;
	if (!batch->rows)
		share_end(split);
	return MS_OK;
}

static struct ms_schema csv_observed(void *context, struct ms_arena *arena)
{
	return ms_csv_reader_observed(&((struct csv_split *)context)->reader, arena);
}

static void csv_end(void *context)
{
	ms_csv_reader_release(&((struct csv_split *)context)->reader);
	free(context);
}

static const char *csv_advice(const struct ms_data_file *file)
{
	const struct csv_file *csv = file->state;

	if (csv->blank_rows)
		return "rows of only delimiters count as rows of nulls; "
		       "--skip-blank-rows leaves them out";
	return csv->layout.advice;
}

const struct ms_format ms_format_csv = {
	.name = "CSV",
	.infers = true,
	.open = csv_open,
	.close = csv_close,
	.begin = csv_begin,
	.next = csv_next,
	.observed = csv_observed,
	.end = csv_end,
	.advice = csv_advice,
};
