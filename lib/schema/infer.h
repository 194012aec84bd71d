/* The narrowest type that holds every cell of a text column without loss. */
#ifndef MS_SCHEMA_INFER_H
#define MS_SCHEMA_INFER_H

#include "schema/type.h"

/* Adds a cell that is not null. */
void ms_evidence_add(struct ms_evidence *evidence, struct ms_bytes cell);
void ms_evidence_merge(struct ms_evidence *into, const struct ms_evidence *other);
/* An inferred type that carries the evidence; MS_NULL if there is none. */
struct ms_type ms_evidence_type(const struct ms_evidence *evidence);
/* Why a column that looks like dates or numbers stayed text, and how to declare it; or NULL. */
const char *ms_evidence_advice(const struct ms_evidence *evidence);

#endif
