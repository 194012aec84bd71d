/* Allocation. Running out of memory ends the process with a message and status 1, which the
 * store survives like any crash. A size read from a file goes through ms_buf_try_reserve. */
#ifndef MS_BASE_MEMORY_H
#define MS_BASE_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

#include "base/error.h"

#define MS_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define MS_MAX(a, b) ((a) > (b) ? (a) : (b))
#define MS_NONNULL_RESULT __attribute__((returns_nonnull))

_Noreturn void ms_out_of_memory(void);

/* Zeroed. Release all of these with free(). */
MS_NONNULL_RESULT void *ms_alloc(size_t count, size_t size);
MS_NONNULL_RESULT void *ms_realloc(void *old, size_t count, size_t size);
MS_NONNULL_RESULT char *ms_strdup(const char *text);
MS_NONNULL_RESULT char *ms_strdupf(const char *format, ...) MS_PRINTF(1, 2);

/* Makes room for a zeroed item at index count. The capacity follows from the count, so the
 * array must have been built by this function alone. */
MS_NONNULL_RESULT void *ms_grow(void *items, size_t count, size_t size);
/* Appends a zeroed item and evaluates to its address. */
#define MS_PUSH(items, count) \
	((items) = ms_grow(items, count, sizeof(*(items))), &(items)[(count)++])

/* Many allocations, released together. Starts as { 0 }; one thread at a time. */
struct ms_arena {
	struct ms_arena_block *blocks;
	size_t used;
};

/* Zeroed, and aligned for any type. */
MS_NONNULL_RESULT void *ms_arena_alloc(struct ms_arena *arena, size_t count, size_t size);
/* Aligned, but not zeroed. */
MS_NONNULL_RESULT void *ms_arena_take(struct ms_arena *arena, size_t size);
/* The copy is followed by a NUL. */
MS_NONNULL_RESULT char *ms_arena_copy(struct ms_arena *arena, const void *data, size_t size);
MS_NONNULL_RESULT char *ms_arena_strdup(struct ms_arena *arena, const char *text);
MS_NONNULL_RESULT char *ms_arena_printf(struct ms_arena *arena, const char *format, ...)
	MS_PRINTF(2, 3);
/* Moves other's allocations into arena, and leaves other empty. */
void ms_arena_adopt(struct ms_arena *arena, struct ms_arena *other);
/* Forgets every allocation and keeps the memory for the next batch. */
void ms_arena_reset(struct ms_arena *arena);
void ms_arena_release(struct ms_arena *arena);

#endif
