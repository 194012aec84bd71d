#include "format/text/starts.h"

void ms_starts_init(struct ms_starts *starts, ms_skim_fn *skim, uint64_t first)
{
	*starts = (struct ms_starts){ .skim = skim };
	pthread_mutex_init(&starts->lock, NULL);
	*MS_PUSH(starts->offsets, starts->known) = first;
}

/* The caller holds the lock. */
static enum ms_status find_next(struct ms_starts *starts, const struct ms_data_file *file,
				struct ms_error *err)
{
	size_t split = starts->known - 1;
	struct ms_window window;
	enum ms_status status = ms_window_open(&window, file, starts->offsets[split], err);

	if (status == MS_OK)
		status = starts->skim(&window, split, err);
	if (status == MS_OK)
		*MS_PUSH(starts->offsets, starts->known) = ms_window_place(&window);
	ms_window_close(&window);
	return status;
}

enum ms_status ms_starts_open(struct ms_starts *starts, const struct ms_data_file *file,
			      size_t split, struct ms_window *window, struct ms_error *err)
{
	enum ms_status status = MS_OK;

	pthread_mutex_lock(&starts->lock);
	while (status == MS_OK && starts->known <= split)
		status = find_next(starts, file, err);
	if (status == MS_OK)
		status = ms_window_open(window, file, starts->offsets[split], err);
	pthread_mutex_unlock(&starts->lock);
	return status;
}

void ms_starts_share(struct ms_starts *starts, size_t split, const struct ms_window *window)
{
	if (pthread_mutex_trylock(&starts->lock) != 0)
		return;
	if (starts->known == split + 1)
		*MS_PUSH(starts->offsets, starts->known) = ms_window_place(window);
	pthread_mutex_unlock(&starts->lock);
}

void ms_starts_release(struct ms_starts *starts)
{
	if (starts->skim)
		pthread_mutex_destroy(&starts->lock);
	free(starts->offsets);
}
