/* Numbers of any size and precision, and where they fall among a numeric type's values. */
#ifndef MS_SCAN_NUMBER_H
#define MS_SCAN_NUMBER_H

#include "schema/value.h"

/* sign * 0.DIGITS * 10^exponent, with no zero at either end of the digits. */
struct ms_number {
	int sign;
	const char *digits;
	int64_t count, exponent;
};

/* A place among keys (see scan/set.h): at one, or in the gap just above it. */
struct ms_place {
	struct ms_value key;
	bool above;
};

/* False unless all of text is a decimal number. */
bool ms_number_parse(struct ms_arena *arena, const char *text, struct ms_number *out);

/* Exact, except that a number stands for the float that it spells to its last digit: 0.1 finds
 * the value that prints as 0.1, while 9007199254740993 lies between two doubles. */
struct ms_place ms_number_place(struct ms_arena *arena, const struct ms_number *number,
				const struct ms_type *type);

/* Up to the 38th. */
ms_int128 ms_ten_to(int power);

#endif
