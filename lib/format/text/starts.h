/* Where each split's first record starts, in text where that depends on all that comes before.
 * Unless a reader has told, it is found by skimming from the last start that is known. */
#ifndef MS_FORMAT_TEXT_STARTS_H
#define MS_FORMAT_TEXT_STARTS_H

#include <pthread.h>

#include "format/text/window.h"

/* Moves a window from a split's first record to the next split's. */
typedef enum ms_status ms_skim_fn(struct ms_window *window, size_t split, struct ms_error *err);

struct ms_starts {
	ms_skim_fn *skim;
	pthread_mutex_t lock; /* so that no split is skimmed twice */
	/* Of the first record in or after each split, and of the end. 0 is unknown, but in the
	 * first. */
	_Atomic uint64_t *offsets;
};

void ms_starts_init(struct ms_starts *starts, struct ms_data_file *file, ms_skim_fn *skim,
		    uint64_t first);

static inline bool ms_starts_known(const struct ms_starts *starts, size_t split)
{
	return !split || starts->offsets[split];
}

/* Takes a window at a split's first record, such as that of the split before at its end. */
static inline void ms_starts_tell(struct ms_starts *starts, size_t split,
				  const struct ms_window *window)
{
	starts->offsets[split] = ms_window_place(window);
}

/* Opens a window at a split's first record. The caller closes it, also after a failure. */
MS_CHECKED enum ms_status ms_starts_open(struct ms_starts *starts, const struct ms_data_file *file,
					 size_t split, struct ms_window *window,
					 struct ms_error *err);
void ms_starts_release(struct ms_starts *starts); /* accepts a zeroed one */

#endif
