/* What several unit tests need. Criterion runs each test in a process of its own. */
#ifndef TESTS_UNIT_SUPPORT_H
#define TESTS_UNIT_SUPPORT_H

#include <criterion/criterion.h>

#include "base/buf.h"

/* For the calls of the running test. */
extern struct ms_error test_error;
#define assert_ok(call) cr_assert_eq(call, MS_OK, "%s", test_error.message)
/* The call fails with this status, and its message has these words. */
#define expect_failure(call, expected, words) \
	do { \
		cr_expect_eq(call, expected, "%s", test_error.message); \
		cr_expect_not_null(strstr(test_error.message, words), "%s", test_error.message); \
	} while (0)

/* Both of these last until the test's .fini calls scratch_remove. */
extern struct ms_arena test_arena;
/* A path in the test's own temporary directory; "" is the directory. */
const char *scratch_path(const char *relative);
/* Creates or replaces a file there, with its directories, and returns its path. */
const char *scratch_write(const char *relative, struct ms_bytes content);
void scratch_remove(void);
/* Removes a directory there, if it exists, with all that it holds. */
void tree_remove(const char *path);

/* A seeded sequence (SplitMix64). */
uint64_t test_random(uint64_t *state);

#endif
