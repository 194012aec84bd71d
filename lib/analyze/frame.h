/* The columns, types and depth in which statistics were or will be collected, and how those of
 * one frame serve for another. */
#ifndef MS_ANALYZE_FRAME_H
#define MS_ANALYZE_FRAME_H

#include "analyze/settings.h"
#include "store/snapshot.h"

struct ms_frame {
	struct ms_schema schema;
	struct ms_columns columns;
	bool *selected;	   /* for each column */
	unsigned ndv_bits; /* 0 without sketches */
	bool row_group_stats;
};

/* Both borrow the schema. */
struct ms_frame ms_frame_make(struct ms_arena *arena, const struct ms_schema *schema,
			      const struct ms_settings *settings);
struct ms_frame ms_frame_of_snapshot(struct ms_arena *arena, const struct ms_snapshot *snapshot);

void ms_frame_pack(struct ms_buf *out, const struct ms_frame *frame);
struct ms_frame ms_frame_unpack(struct ms_arena *arena, struct ms_cursor *in);

/* Whether packed summaries and sketches of the one are those of the other, byte for byte. */
bool ms_frame_equal(const struct ms_frame *a, const struct ms_frame *b);

#define MS_MAP_UNWANTED (SIZE_MAX - 2)
#define MS_MAP_NULLS (SIZE_MAX - 1) /* the files have no value in it */
#define MS_MAP_MISSING SIZE_MAX	    /* it must be read */

struct ms_mapping {
	const struct ms_frame *from;
	size_t *columns; /* for each of the new frame's: an index into from's, or one of the above
			  */
	size_t missing, found;
	bool identical;
};

/* Leaves aside row_group_stats, which matters only to some files. */
struct ms_mapping ms_frame_map(struct ms_arena *arena, const struct ms_frame *from,
			       const struct ms_frame *to);

/* Whether the settings call for statistics that a snapshot does not have. */
bool ms_settings_ask_more(const struct ms_settings *settings, const struct ms_snapshot *snapshot);

#endif
