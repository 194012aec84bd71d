/* The narrowest type that holds every cell of a text column without loss. */
#ifndef MS_SCHEMA_INFER_H
#define MS_SCHEMA_INFER_H

#include "schema/type.h"

/* The bits of ms_evidence.seen. They are stored: append only. */
enum ms_seen {
	/* Nothing more can be learnt, so this bit stands alone. { MS_SEEN_TEXT } is the evidence
	 * of --all-text. */
	MS_SEEN_TEXT = 1 << 0,
	MS_SEEN_BOOLEAN = 1 << 1,

	MS_SEEN_WHOLE = 1 << 2,
	MS_SEEN_FRACTION = 1 << 3, /* a point or an exponent */
	MS_SEEN_PAST_INT32 = 1 << 4,
	MS_SEEN_PAST_INT64 = 1 << 5,
	MS_SEEN_PAST_DOUBLE = 1 << 6, /* a DOUBLE would lose a digit */
	MS_SEEN_NOT_FINITE = 1 << 7,

	MS_SEEN_DATE = 1 << 8,
	MS_SEEN_TIME = 1 << 9,
	MS_SEEN_LOCAL = 1 << 10, /* a timestamp without a zone */
	MS_SEEN_ZONED = 1 << 11,
	MS_SEEN_NANOS = 1 << 12,
	/* Dates that end in their year, by their separator, and the orders that they prove. */
	MS_SEEN_SLASHED = 1 << 13,
	MS_SEEN_DOTTED = 1 << 14,
	MS_SEEN_DASHED = 1 << 15,
	MS_SEEN_DAY_FIRST = 1 << 16,
	MS_SEEN_MONTH_FIRST = 1 << 17,

	/* Text that gets advice. */
	MS_SEEN_PLACEHOLDER = 1 << 18, /* NA, null, - */
	MS_SEEN_COMMA = 1 << 19,       /* 1,5 */
	MS_SEEN_GROUPED = 1 << 20,     /* 1,234,567.5 */
	MS_SEEN_FORMATTED = 1 << 21,   /* $5, (17.75) */
	MS_SEEN_SHORT_YEAR = 1 << 22,  /* 31/01/24 */
};

#define MS_SEEN_ORDER (MS_SEEN_DAY_FIRST | MS_SEEN_MONTH_FIRST)
#define MS_SEEN_YEAR_LAST (MS_SEEN_SLASHED | MS_SEEN_DOTTED | MS_SEEN_DASHED)

/* Of one cell, to be merged. A quoted one, from JSON, is a date, a time or text. */
struct ms_evidence ms_evidence_of(struct ms_bytes cell, char point, bool quoted);
/* The bits for whole numbers of up to this size, within BIGINT. */
uint32_t ms_seen_of_whole(uint64_t size);

/* Adds a cell that is not null. */
void ms_evidence_add(struct ms_evidence *evidence, struct ms_bytes cell);
void ms_evidence_merge(struct ms_evidence *into, const struct ms_evidence *other);
/* An inferred type that carries the evidence; MS_NULL if there is none. */
struct ms_type ms_evidence_type(const struct ms_evidence *evidence);
/* Why a column that looks like dates or numbers stayed text, and how to declare it; or NULL. */
const char *ms_evidence_advice(const struct ms_evidence *evidence);

#endif
