/* Where a number of any size and precision falls among a numeric type's values. */
#ifndef MS_SCAN_PLACE_H
#define MS_SCAN_PLACE_H

#include "schema/number.h"

/* A place among keys (see scan/set.h): at one, or in the gap just above it. */
struct ms_place {
	struct ms_value key;
	bool above;
};

/* Exact, except that a number stands for the float that it spells to its last digit: 0.1 finds
 * the value that prints as 0.1, while 9007199254740993 lies between two doubles. */
struct ms_place ms_number_place(const struct ms_number *number, const struct ms_type *type);
/* The same for a value of an INTEGER, BIGINT or DECIMAL. */
struct ms_place ms_value_place(const struct ms_type *own, const struct ms_value *value,
			       const struct ms_type *type);

#endif
