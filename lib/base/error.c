#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

static atomic_bool canceled;

void ms_error_set(struct ms_error *err, enum ms_status status, const char *format, ...)
{
	/* Apart from err, since an argument may be its old message. */
	struct ms_error made = { .status = status };
	va_list args;

	va_start(args, format);
	vsnprintf(made.message, sizeof(made.message), format, args);
	va_end(args);
	*err = made;
}

void ms_error_prefix(struct ms_error *err, const char *format, ...)
{
	/* A long path or name must not push the cause out. */
	char prefix[sizeof(err->message) / 2];
	va_list args;

	va_start(args, format);
	vsnprintf(prefix, sizeof(prefix), format, args);
	va_end(args);
	ms_error_set(err, err->status, "%s%s%s", prefix, err->message[0] == ':' ? "" : ": ",
		     err->message);
}

void ms_error_set_errno(struct ms_error *err, int code, const char *format, ...)
{
	char subject[sizeof(err->message) / 2], cause[128];
	va_list args;

	va_start(args, format);
	vsnprintf(subject, sizeof(subject), format, args);
	va_end(args);
	ms_error_set(err, code == ENOENT || code == ESTALE ? MS_ENOENT : MS_EIO, "%s: %s", subject,
		     strerror_r(code, cause, sizeof(cause)));
}

void ms_cancel(void)
{
	canceled = true;
}

enum ms_status ms_check_canceled(struct ms_error *err)
{
	return canceled ? ms_fail(err, MS_ECANCELED, "interrupted") : MS_OK;
}
