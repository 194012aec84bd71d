#include "common/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Digits with an optional fraction, and none of the other things that strtod takes. */
static bool parse_number(const char **text, double *number)
{
	size_t length = strspn(*text, "0123456789.");
	char *end;

	*number = strtod(*text, &end);
	if (length == 0 || end != *text + length)
		return false;
	*text = end;
	return true;
}

bool units_parse_size(const char *text, int64_t *bytes)
{
	static const char prefixes[] = "kmgt";
	const char *prefix;
	double number;

	if (!parse_number(&text, &number))
		return false;
	if (*text && (prefix = strchr(prefixes, *text | 0x20))) {
		number *= (double)((int64_t)1 << (10 * (prefix - prefixes + 1)));
		text += text[1] == 'i' ? 2 : 1;
	}
	if ((*text && strcasecmp(text, "b") != 0) || number > 0x1p62)
		return false;
	*bytes = (int64_t)number;
	return true;
}

static double seconds_in(const char *unit, size_t length)
{
	static const struct {
		const char *name;
		double seconds;
	} units[] = { { "seconds", 1 },	 { "minutes", 60 },   { "hours", 3600 },
		      { "days", 86400 }, { "weeks", 604800 }, { "ms", 0.001 } };

	for (size_t i = 0; length && i < sizeof(units) / sizeof(*units); i++)
		if (strncmp(unit, units[i].name, length) == 0)
			return units[i].seconds;
	return 0;
}

bool units_parse_duration(const char *text, double *seconds)
{
	*seconds = 0;
	if (strcmp(text, "0") == 0)
		return true;
	do {
		double number, unit;
		size_t length;

		if (!parse_number(&text, &number))
			return false;
		text += strspn(text, " ");
		length = strspn(text, "abcdefghijklmnopqrstuvwxyz");
		if ((unit = seconds_in(text, length)) == 0)
			return false;
		*seconds += number * unit;
		text += length + strspn(text + length, " ");
	} while (*text);
	/* Beyond this, nanoseconds overflow. */
	return *seconds < 4e9;
}

struct units_text units_count(int64_t count)
{
	struct units_text out = { "" };
	char digits[24], *at = out.text;
	int length = snprintf(digits, sizeof(digits), "%" PRId64, count);

	for (int i = 0; i < length; i++) {
		if (i > (count < 0) && (length - i) % 3 == 0)
			*at++ = ',';
		*at++ = digits[i];
	}
	return out;
}

struct units_text units_of(int64_t count, const char *noun)
{
	struct units_text out = units_count(count);
	size_t used = strlen(out.text);

	snprintf(out.text + used, sizeof(out.text) - used, " %s%s", noun, count == 1 ? "" : "s");
	return out;
}

struct units_text units_size(uint64_t bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	struct units_text out;
	double size = (double)bytes;
	int unit = 0;

	for (; size >= 1024; unit++)
		size /= 1024;
	snprintf(out.text, sizeof(out.text), "%.*f %s", unit > 0 && size < 9.95, size, units[unit]);
	return out;
}

struct units_text units_duration(double seconds)
{
	struct units_text out;

	if (seconds < 90)
		snprintf(out.text, sizeof(out.text), "%.0f s", seconds);
	else if (seconds < 90 * 60)
		snprintf(out.text, sizeof(out.text), "%.0f min", seconds / 60);
	else if (seconds < 48 * 3600)
		snprintf(out.text, sizeof(out.text), "%.0f h", seconds / 3600);
	else
		snprintf(out.text, sizeof(out.text), "%.0f days", seconds / 86400);
	return out;
}
