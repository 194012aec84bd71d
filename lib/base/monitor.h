/* How long work tells its caller what is going on. */
#ifndef MS_BASE_MONITOR_H
#define MS_BASE_MONITOR_H

#include <stdint.h>

#include "base/error.h"

struct ms_progress {
	uint64_t files_done, files_total;
	uint64_t bytes_done, bytes_total;
};

enum ms_severity {
	MS_NOTE,    /* advice, which --quiet drops */
	MS_WARNING, /* something is wrong */
};

/* Either function may be NULL. They are called from any thread, and lock for themselves. */
struct ms_monitor {
	void (*progress)(void *context, const struct ms_progress *progress);
	void (*message)(void *context, enum ms_severity severity, const char *text);
	void *context;
};

/* Both accept a NULL monitor. */
void ms_monitor_progress(const struct ms_monitor *monitor, const struct ms_progress *progress);
void ms_monitor_say(const struct ms_monitor *monitor, enum ms_severity severity, const char *format,
		    ...) MS_PRINTF(3, 4);

#endif
