#include "analyze/advice.h"

#include "schema/infer.h"

static const char *advice_on(const struct ms_column *column)
{
	const struct ms_field *field = column->field;

	if (column->parent == MS_ABSENT && field->origin == MS_FROM_PROVIDED)
		return "the schema lists it, but no file has it";
	return field->type.inferred ? ms_evidence_advice(&field->type.evidence) : NULL;
}

void ms_advise(const struct ms_monitor *monitor, const char *table,
	       const struct ms_columns *columns, const struct ms_columns *old, const bool *asked)
{
	size_t *in_old = ms_alloc(columns->count, sizeof(*in_old));

	ms_columns_match(columns, old, in_old);
	for (size_t i = 0; i < columns->count; i++) {
		const char *advice = !asked || asked[i] ? advice_on(&columns->items[i]) : NULL;

		if (advice &&
		    (in_old[i] == MS_ABSENT || advice != advice_on(&old->items[in_old[i]])))
			ms_monitor_say(monitor, MS_NOTE, "%s: column \"%s\": %s", table,
				       columns->items[i].name, advice);
	}
	free(in_old);
}
