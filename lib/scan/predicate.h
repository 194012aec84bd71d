/* A predicate bound to a schema, and filtering batches by it. */
#ifndef MS_SCAN_PREDICATE_H
#define MS_SCAN_PREDICATE_H

#include "base/monitor.h"
#include "scan/expr.h"
#include "schema/vector.h"

/* Does not change once bound, so threads may share one. */
struct ms_predicate;

/* A NULL expr is always true. The result lives in arena and borrows schema and the literals.
 * A column's parts are a top-level field and then
 * fields of structs, or else together one name. MS_EUSAGE for an unknown column, or for operands
 * that cannot be compared. */
MS_CHECKED enum ms_status ms_predicate_bind(struct ms_arena *arena, const struct ms_expr *expr,
					    const struct ms_schema *schema,
					    const struct ms_predicate **out, struct ms_error *err);
/* Whether it reads this top-level field of the schema. */
bool ms_predicate_uses(const struct ms_predicate *predicate, size_t field);
/* A note for each text column that is compared with a number, a date or a boolean. */
void ms_predicate_advise(const struct ms_predicate *predicate, const struct ms_monitor *monitor);

/* One thread's means of applying a predicate. It remembers its answers for dictionaries. */
struct ms_filter;

struct ms_filter *ms_filter_new(const struct ms_predicate *predicate);
void ms_filter_destroy(struct ms_filter *filter); /* accepts NULL */

/* columns has a vector for each top-level field of the schema; only those that the predicate
 * uses are looked at. Returns for how many rows it is true, and lends their numbers, ascending,
 * until the next call. kept may be NULL. */
size_t ms_filter_run(struct ms_filter *filter, const struct ms_vector *columns, size_t rows,
		     const uint32_t **kept);

#endif
