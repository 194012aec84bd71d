/* Types, schemas and values written as text, for the tests of lib/schema. */
#ifndef TESTS_UNIT_SCHEMA_SUPPORT_H
#define TESTS_UNIT_SCHEMA_SUPPORT_H

#include "schema/vector.h"
#include "support.h"

/* All results live in test_arena. */
const struct ms_type *type_of(const char *text);
struct ms_schema schema_of(const char *text);
/* The type that inference gives these cells, which "|" separates. */
struct ms_type inferred_from(const char *cells);

/* "`a` INT, `b` DATE" */
const char *schema_text(const struct ms_schema *schema);
/* "null" for a null. */
const char *value_text(const struct ms_type *type, struct ms_value value);
/* The rows, with "|" between them. */
const char *vector_text(const struct ms_vector *vector);
/* Releases buf. */
const char *keep_text(struct ms_buf *buf);

#endif
