/* Where each split's first record starts, in text where that depends on all that comes before.
 * It is found by skimming the split before, when it is first needed. */
#ifndef MS_FORMAT_TEXT_STARTS_H
#define MS_FORMAT_TEXT_STARTS_H

#include <pthread.h>

#include "format/text/window.h"

/* Moves a window from a split's first record to the next split's. */
typedef enum ms_status ms_skim_fn(struct ms_window *window, size_t split, struct ms_error *err);

struct ms_starts {
	ms_skim_fn *skim;
	pthread_mutex_t lock;
	uint64_t *offsets; /* for the first splits, of the first record in or after each */
	size_t known;
};

void ms_starts_init(struct ms_starts *starts, ms_skim_fn *skim, uint64_t first);
/* Opens a window at a split's first record. The caller closes it, also after a failure. */
MS_CHECKED enum ms_status ms_starts_open(struct ms_starts *starts, const struct ms_data_file *file,
					 size_t split, struct ms_window *window,
					 struct ms_error *err);
/* Takes the window of a split that was read to its end, and so needs no skimming. */
void ms_starts_share(struct ms_starts *starts, size_t split, const struct ms_window *window);
void ms_starts_release(struct ms_starts *starts); /* accepts a zeroed one */

#endif
