/* The stored forms of a schema, which keep everything in it. */
#ifndef MS_SCHEMA_SERIAL_H
#define MS_SCHEMA_SERIAL_H

#include <jansson.h>

#include "base/pack.h"
#include "schema/type.h"

/* Compact, and the same bytes for the same schema. */
void ms_schema_pack(struct ms_buf *out, const struct ms_schema *schema);
/* Spoils the cursor unless the schema is sound and within the limits. */
struct ms_schema ms_schema_unpack(struct ms_arena *arena, struct ms_cursor *in);

/* For people and jq: an array of fields. */
json_t *ms_schema_to_json(const struct ms_schema *schema);
MS_CHECKED enum ms_status ms_schema_from_json(struct ms_arena *arena, const json_t *json,
					      struct ms_schema *out, struct ms_error *err);

#endif
