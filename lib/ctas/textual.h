/* What CSV, JSON and directory names cannot give back. Nothing reads a new table's rows, so this
 * is refused before it is written. */
#ifndef MS_CTAS_TEXTUAL_H
#define MS_CTAS_TEXTUAL_H

#include "ctas/ctas.h"
#include "schema/vector.h"

/* A top-level column of the files. MS_EUSAGE. */
MS_CHECKED enum ms_status ms_textual_check_field(enum ms_ctas_format format,
						 const struct ms_field *field,
						 struct ms_error *err);
/* Parquet sources may hold values that their own types rule out. mend ends the message. */
MS_CHECKED enum ms_status ms_textual_check_value(const struct ms_vector *vector, size_t row,
						 const char *mend, struct ms_error *err);
/* Every row of a vector from ms_vector_take, and of its children. */
MS_CHECKED enum ms_status ms_textual_check_vector(const struct ms_vector *vector,
						  struct ms_error *err);

#endif
