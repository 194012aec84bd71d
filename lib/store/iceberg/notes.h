/* Telling when an Iceberg engine would fail on a table, or misread it. */
#ifndef MS_STORE_ICEBERG_NOTES_H
#define MS_STORE_ICEBERG_NOTES_H

#include "store/iceberg/fields.h"
#include "store/manifest.h"

/* What only a manifest's files can tell. Stored: append only. */
enum ms_hazard {
	MS_HAZARD_NOT_TEXT = 1 << 0,	   /* a path or partition value that no string can hold */
	MS_HAZARD_ZERO_PARTITION = 1 << 1, /* which PyIceberg takes for null */
	MS_HAZARD_LOST_LEVEL = 1 << 2,	   /* a directory's value, in a column of other files */
	MS_HAZARD_DEFAULT = 1 << 3,	   /* a value that a provided schema fills in */
};

/* Those that follow from one file's own schema. */
uint32_t ms_schema_hazards(const struct ms_schema *table, const struct ms_schema *own);

/* Sets the iceberg_readable and iceberg_notes of next, which has its statistics. */
void ms_iceberg_judge(const struct ms_iceberg *iceberg, const struct ms_manifests *manifests,
		      struct ms_snapshot *next);

#endif
