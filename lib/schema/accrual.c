#include "schema/accrual.h"

#include "schema/merge.h"

static enum ms_status add(struct ms_accrual *accrual, const struct ms_schema *schema, bool split,
			  struct ms_error *err)
{
	struct ms_arena old = { 0 };
	struct ms_schema merged = *schema;

	if (accrual->added &&
	    (split ? ms_schema_merge_splits : ms_schema_merge)(&accrual->arena, &accrual->schema,
							       schema, &merged, err) != MS_OK)
		return ms_error_status(err);
	if (!accrual->added++ || merged.fields != accrual->schema.fields) {
		old = accrual->arena;
		accrual->arena = (struct ms_arena){ 0 };
		accrual->schema = ms_schema_copy(&accrual->arena, &merged);
	}
	ms_arena_release(&old);
	return MS_OK;
}

enum ms_status ms_accrual_add(struct ms_accrual *accrual, const struct ms_schema *schema,
			      struct ms_error *err)
{
	return add(accrual, schema, false, err);
}

enum ms_status ms_accrual_add_split(struct ms_accrual *accrual, const struct ms_schema *schema,
				    struct ms_error *err)
{
	return add(accrual, schema, true, err);
}

void ms_accrual_release(struct ms_accrual *accrual)
{
	ms_arena_release(&accrual->arena);
	*accrual = (struct ms_accrual){ 0 };
}
