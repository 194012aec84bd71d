#include "base/monitor.h"

#include <stdarg.h>
#include <stdio.h>

void ms_monitor_progress(const struct ms_monitor *monitor, const struct ms_progress *progress)
{
	if (monitor && monitor->progress)
		monitor->progress(monitor->context, progress);
}

void ms_monitor_say(const struct ms_monitor *monitor, enum ms_severity severity, const char *format,
		    ...)
{
	char text[2 * sizeof(struct ms_error)];
	va_list args;

	if (!monitor || !monitor->message)
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	monitor->message(monitor->context, severity, text);
}
