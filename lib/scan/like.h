/* SQL's LIKE: % is any text and _ any one character. */
#ifndef MS_SCAN_LIKE_H
#define MS_SCAN_LIKE_H

#include "scan/set.h"

struct ms_like {
	const int16_t *steps; /* bytes, and negative numbers for the wildcards */
	size_t count;
	/* The texts that start as the pattern does, and whether they are just those that match. */
	struct ms_set candidates;
	bool exact;
};

/* escape may be empty. False if the pattern ends in it. */
bool ms_like_compile(struct ms_arena *arena, const char *pattern, const char *escape,
		     struct ms_like *out);
bool ms_like_matches(const struct ms_like *like, struct ms_bytes text);

#endif
