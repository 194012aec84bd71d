/* Numbering distinct keys 0, 1, 2, ... in order of first appearance. */
#ifndef MS_BASE_INTERN_H
#define MS_BASE_INTERN_H

#include "base/buf.h"

#define MS_NOT_INTERNED UINT32_MAX

/* Starts as { 0 }. Its keys are all words or all bytes, and fewer than MS_NOT_INTERNED. */
struct ms_intern {
	uint32_t count;
	uint64_t *words;	/* by number: the key, or the hash of its bytes */
	struct ms_bytes *bytes; /* by number: copies */
	uint32_t *slots;	/* 0, or a number plus 1 */
	unsigned bits;		/* of a slot's index */
	struct ms_arena arena;
};

uint32_t ms_intern_word(struct ms_intern *intern, uint64_t key);
uint32_t ms_intern_bytes(struct ms_intern *intern, struct ms_bytes key);
/* Changes nothing, so threads may share the table. MS_NOT_INTERNED for a new key. */
uint32_t ms_intern_find(const struct ms_intern *intern, struct ms_bytes key);
/* The memory of the tables, without the copies of bytes. */
size_t ms_intern_size(const struct ms_intern *intern);
void ms_intern_release(struct ms_intern *intern);

#endif
