/* The merge of any number of schemas, one after another, in bounded memory. */
#ifndef MS_SCHEMA_ACCRUAL_H
#define MS_SCHEMA_ACCRUAL_H

#include "schema/type.h"

/* Starts as { 0 }. */
struct ms_accrual {
	struct ms_schema schema; /* valid until the next addition */
	size_t added;
	struct ms_arena arena;
};

/* Keeps no pointer into schema. A clash, as in ms_schema_merge, changes nothing. */
MS_CHECKED enum ms_status ms_accrual_add(struct ms_accrual *accrual, const struct ms_schema *schema,
					 struct ms_error *err);
/* The same by ms_schema_merge_splits. */
MS_CHECKED enum ms_status ms_accrual_add_split(struct ms_accrual *accrual,
					       const struct ms_schema *schema,
					       struct ms_error *err);
void ms_accrual_release(struct ms_accrual *accrual);

#endif
