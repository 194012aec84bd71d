/* Errors: the cause is stated once, and each caller prefixes what only it knows. */
#ifndef MS_BASE_ERROR_H
#define MS_BASE_ERROR_H

#include <stdbool.h>

/* For enum ms_status and struct ms_error alone. */
#include "metastore.h"

#define MS_PRINTF(string, first) __attribute__((format(printf, string, first)))
#define MS_CHECKED __attribute__((warn_unused_result))

/* Messages hold users' text raw; whoever prints one escapes it. A mend follows its cause
 * after "; ". */
void ms_error_set(struct ms_error *err, enum ms_status status, const char *format, ...)
	MS_PRINTF(3, 4);
void ms_error_prefix(struct ms_error *err, const char *format, ...) MS_PRINTF(2, 3);
void ms_error_set_errno(struct ms_error *err, int code, const char *format, ...) MS_PRINTF(3, 4);

/* Lets static analysis see that an error is never MS_OK. */
static inline enum ms_status ms_error_status(const struct ms_error *err)
{
	return err->status == MS_OK ? MS_EIO : err->status;
}

/* Each of these evaluates to the error's status. */
#define ms_fail(err, ...) (ms_error_set(err, __VA_ARGS__), ms_error_status(err))
/* "PREFIX: earlier message", keeping the status. ":LINE: cause" joins as "PREFIX:LINE: cause". */
#define ms_wrap(err, ...) (ms_error_prefix(err, __VA_ARGS__), ms_error_status(err))
/* "TEXT: strerror". ENOENT and ESTALE give MS_ENOENT, the rest MS_EIO. */
#define ms_fail_errno(err, ...) (ms_error_set_errno(err, __VA_ARGS__), ms_error_status(err))

/* Asks all work in the process to stop. Safe in a signal handler. */
void ms_cancel(void);
/* MS_ECANCELED once ms_cancel was called. Long loops ask once a batch. */
MS_CHECKED enum ms_status ms_check_canceled(struct ms_error *err);

#endif
