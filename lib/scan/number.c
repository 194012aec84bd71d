#include "scan/number.h"

#include "base/limits.h"
#include "scan/set.h"

/* Further out than any type reaches, and far from overflowing. */
#define LARGEST_EXPONENT 1000000000
/* No double has more significant digits. */
#define DOUBLE_DIGITS 770

ms_int128 ms_ten_to(int power)
{
	ms_int128 result = 1;

	while (power-- > 0)
		result *= 10;
	return result;
}

static int take_sign(const char **at)
{
	if (**at != '-' && **at != '+')
		return 1;
	return *(*at)++ == '-' ? -1 : 1;
}

static bool parse_exponent(const char *at, int64_t *out)
{
	int sign = take_sign(&at);
	const char *start = at;

	for (*out = 0; *at >= '0' && *at <= '9'; at++)
		*out = MS_MIN(*out * 10 + (*at - '0'), LARGEST_EXPONENT);
	*out *= sign;
	return at > start && !*at;
}

bool ms_number_parse(struct ms_arena *arena, const char *text, struct ms_number *out)
{
	char *digits = ms_arena_alloc(arena, strlen(text) + 1, 1);
	bool fraction = false, any = false;
	int64_t power = 0;

	*out = (struct ms_number){ .sign = take_sign(&text), .digits = digits };
	for (; (*text >= '0' && *text <= '9') || (*text == '.' && !fraction); text++) {
		any |= *text != '.';
		if (*text == '.') {
			fraction = true;
		} else if (*text == '0' && out->count == 0) {
			out->exponent -= fraction;
		} else {
			digits[out->count++] = *text;
			out->exponent += !fraction;
		}
	}
	if (!any || (*text && ((*text | 0x20) != 'e' || !parse_exponent(text + 1, &power))))
		return false;
	while (out->count && digits[out->count - 1] == '0')
		digits[--out->count] = '\0';
	out->exponent = out->count ? out->exponent + power : 0;
	out->sign = out->count ? out->sign : 0;
	return true;
}

static int compare_numbers(const struct ms_number *a, const struct ms_number *b)
{
	if (a->sign != b->sign)
		return a->sign - b->sign;
	if (a->exponent != b->exponent)
		return a->exponent > b->exponent ? a->sign : -a->sign;
	return strcmp(a->digits, b->digits) * a->sign;
}

static struct ms_place place_among_integers(const struct ms_number *number, int scale)
{
	int64_t whole_digits = number->exponent + scale;
	struct ms_place place = { .above = number->count > MS_MAX(whole_digits, 0) };
	ms_int128 whole = 0;

	if (whole_digits > MS_MAX_DECIMAL_DIGITS)
		whole = ms_ten_to(MS_MAX_DECIMAL_DIGITS);
	else
		for (int64_t i = 0; i < whole_digits; i++)
			whole = whole * 10 + (i < number->count ? number->digits[i] - '0' : 0);
	place.key.integer = number->sign < 0 ? -whole - place.above : whole * number->sign;
	return place;
}

/* Compares with a finite float that is rounded to as many digits as the number has. */
static int compare_rounded(struct ms_arena *arena, const struct ms_number *number, double real)
{
	int places = (int)MS_MIN(number->count - 1, DOUBLE_DIGITS);
	char *text = ms_arena_printf(arena, "%.*e", places, fabs(real));
	/* What follows the first digit is the locale's decimal point. */
	const char *rest = text + 1 + strcspn(text + 1, "0123456789e");
	struct ms_number rounded;

	ms_number_parse(arena, ms_arena_printf(arena, "%s%c.%s", real < 0 ? "-" : "", *text, rest),
			&rounded);
	return compare_numbers(number, &rounded);
}

/* Next to a power of two, the shortest text that reads back may not be the rounded one. */
static bool prints_as(struct ms_arena *arena, const struct ms_number *number,
		      const struct ms_type *type, double real)
{
	struct ms_buf text = { 0 };
	struct ms_number printed;
	bool same;

	ms_value_format(&text, type, &(struct ms_value){ .real = real });
	same = ms_number_parse(arena, ms_buf_text(&text), &printed) &&
	       compare_numbers(number, &printed) == 0;
	ms_buf_release(&text);
	return same;
}

static struct ms_place place_among_reals(struct ms_arena *arena, const struct ms_number *number,
					 const struct ms_type *type)
{
	/* Without a decimal point, no locale has a say. */
	const char *text =
		ms_arena_printf(arena, "%s0%se%lld", number->sign < 0 ? "-" : "", number->digits,
				(long long)(number->exponent - number->count));
	double nearest = type->kind == MS_FLOAT ? strtof(text, NULL) : strtod(text, NULL);
	int order = -number->sign;

	if (number->sign && !isinf(nearest))
		order = compare_rounded(arena, number, nearest);
	if (order && prints_as(arena, number, type, nearest))
		order = 0;
	return (struct ms_place){ { .integer = ms_real_key(nearest) - (order < 0) }, order != 0 };
}

struct ms_place ms_number_place(struct ms_arena *arena, const struct ms_number *number,
				const struct ms_type *type)
{
	if (ms_type_storage(type) == MS_STORAGE_DOUBLE)
		return place_among_reals(arena, number, type);
	return place_among_integers(number, type->kind == MS_DECIMAL ? type->scale : 0);
}
