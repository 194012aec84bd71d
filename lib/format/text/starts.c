#include "format/text/starts.h"

void ms_starts_init(struct ms_starts *starts, struct ms_data_file *file, ms_skim_fn *skim,
		    uint64_t first)
{
	starts->skim = skim;
	pthread_mutex_init(&starts->lock, NULL);
	starts->offsets =
		ms_arena_alloc(&file->arena, file->split_count + 1, sizeof(*starts->offsets));
	starts->offsets[0] = first;
}

static enum ms_status skim_split(struct ms_starts *starts, const struct ms_data_file *file,
				 size_t split, struct ms_error *err)
{
	struct ms_window window;
	enum ms_status status = ms_window_open(&window, file, starts->offsets[split], err);

	if (status == MS_OK)
		status = starts->skim(&window, split, err);
	if (status == MS_OK)
		ms_starts_tell(starts, split + 1, &window);
	ms_window_close(&window);
	return status;
}

static enum ms_status find(struct ms_starts *starts, const struct ms_data_file *file, size_t split,
			   struct ms_error *err)
{
	enum ms_status status = MS_OK;
	size_t from = split;

	pthread_mutex_lock(&starts->lock);
	while (!ms_starts_known(starts, from))
		from--;
	for (; status == MS_OK && from < split; from++)
		status = skim_split(starts, file, from, err);
	pthread_mutex_unlock(&starts->lock);
	return status;
}

enum ms_status ms_starts_open(struct ms_starts *starts, const struct ms_data_file *file,
			      size_t split, struct ms_window *window, struct ms_error *err)
{
	if (!ms_starts_known(starts, split) && find(starts, file, split, err) != MS_OK)
		return ms_error_status(err);
	return ms_window_open(window, file, starts->offsets[split], err);
}

void ms_starts_release(struct ms_starts *starts)
{
	if (starts->skim)
		pthread_mutex_destroy(&starts->lock);
}
