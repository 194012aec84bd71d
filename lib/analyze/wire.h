/* Tasks and parts as the bytes that lines carry. */
#ifndef MS_ANALYZE_WIRE_H
#define MS_ANALYZE_WIRE_H

#include "analyze/task.h"

/* All that a node needs to read some files. */
struct ms_wire_task {
	const char *root;
	const char *options; /* as JSON text */
	const char *source;  /* with schema, as in struct ms_reading */
	struct ms_schema schema;
	struct ms_task task;
};

struct ms_wire_result {
	const char *root;
	uint64_t fingerprint; /* of the settings */
	struct ms_part part;
	struct ms_bytes *sketches; /* for each column */
};

/* Unpacking spoils the cursor unless all is sound. What it gives is in arena or results, or
 * borrowed from the input. */
void ms_wire_task_pack(struct ms_buf *out, const struct ms_wire_task *task);
struct ms_wire_task ms_wire_task_unpack(struct ms_arena *arena, struct ms_cursor *in);
void ms_wire_result_pack(struct ms_buf *out, const struct ms_wire_result *result);
struct ms_wire_result ms_wire_result_unpack(struct ms_arena *arena, struct ms_results *results,
					    struct ms_cursor *in);

#endif
