/* The pieces of Drill's schema language that its file shape shares. All fail with MS_EUSAGE. */
#ifndef MS_SCHEMA_LANGUAGE_H
#define MS_SCHEMA_LANGUAGE_H

#include "schema/provided.h"

/* A type alone: "ARRAY<DECIMAL(9, 2)>". */
MS_CHECKED enum ms_status ms_type_parse(struct ms_arena *arena, const char *text,
					struct ms_type *out, struct ms_error *err);

bool ms_is_table_property(const char *name);
/* Borrow name and value. Unknown properties are allowed, as in Drill, but not near misses. */
MS_CHECKED enum ms_status ms_field_set_property(struct ms_field *field, const char *name,
						const char *value, struct ms_error *err);
MS_CHECKED enum ms_status ms_provided_set_property(struct ms_arena *arena,
						   struct ms_provided *provided, const char *name,
						   const char *value, struct ms_error *err);

/* For a field whose declaration is complete: checks its format and default. */
MS_CHECKED enum ms_status ms_field_settle(struct ms_arena *arena, struct ms_field *field,
					  struct ms_error *err);

#endif
