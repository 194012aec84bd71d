#include "schema/number.h"

#include <inttypes.h>
#include <math.h>

#include "base/limits.h"
#include "schema/real.h"
#include "schema/scanner.h"

static const uint64_t powers[20] = {
	1,
	10,
	100,
	1000,
	10000,
	100000,
	1000000,
	10000000,
	100000000,
	1000000000,
	10000000000,
	100000000000,
	1000000000000,
	10000000000000,
	100000000000000,
	1000000000000000,
	10000000000000000,
	100000000000000000,
	1000000000000000000,
	10000000000000000000U,
};

ms_int128 ms_power_of_ten(unsigned power)
{
	return power < 20 ? powers[power] : (ms_int128)powers[19] * powers[power - 19];
}

unsigned ms_digit_count(uint64_t value)
{
	/* 1233 / 4096 is about log10(2). */
	unsigned guess = (unsigned)(64 - __builtin_clzll(value | 1)) * 1233 >> 12;

	return guess + (value >= powers[guess]);
}

void ms_digits_format(struct ms_buf *out, uint64_t value, unsigned width)
{
	unsigned count = MS_MAX(ms_digit_count(value), width);
	uint8_t *text = ms_buf_reserve(out, 20);

	out->size += count;
	for (; count >= 2; count -= 2, value /= 100) {
		unsigned pair = value % 100;

		text[count - 1] = (uint8_t)('0' + pair % 10);
		text[count - 2] = (uint8_t)('0' + pair / 10);
	}
	if (count)
		text[0] = (uint8_t)('0' + value);
}

void ms_decimal_format(struct ms_buf *out, ms_int128 unscaled, unsigned scale)
{
	ms_uint128 size = unscaled < 0 ? -(ms_uint128)unscaled : (ms_uint128)unscaled;
	uint8_t *end;

	if (unscaled < 0)
		ms_buf_add_byte(out, '-');
	if (size >> 64 || scale >= 19) {
		ms_digits_format(out, (uint64_t)(size / powers[19]), scale >= 19 ? scale - 18 : 1);
		ms_digits_format(out, (uint64_t)(size % powers[19]), 19);
	} else {
		ms_digits_format(out, (uint64_t)size, scale + 1);
	}
	if (!scale)
		return;
	end = ms_buf_reserve(out, 1);
	memmove(end - scale + 1, end - scale, scale);
	*(end - scale) = '.';
	out->size++;
}

bool ms_number_in_range(const struct ms_type *type, ms_int128 unscaled)
{
	if (type->kind == MS_DECIMAL)
		return unscaled < ms_power_of_ten(type->precision) &&
		       unscaled > -ms_power_of_ten(type->precision);
	return type->kind == MS_INTEGER ? unscaled == (int32_t)unscaled
					: unscaled == (int64_t)unscaled;
}

/* Zeros wait in the exponent until another digit follows them. Returns how many digits it read. */
static int64_t scan_digits(struct ms_scanner *in, struct ms_number *number)
{
	const uint8_t *start = in->at;

	for (; ms_scan_sees_digit(in); in->at++) {
		if (*in->at == '0') {
			number->exponent += number->significant > 0;
			continue;
		}
		number->significant += number->exponent + 1;
		if (number->significant <= MS_MAX_DECIMAL_DIGITS)
			number->digits =
				number->digits * (ms_uint128)ms_power_of_ten(number->exponent + 1) +
				(*in->at - '0');
		number->exponent = 0;
	}
	return in->at - start;
}

static bool scan_exponent(struct ms_scanner *in, struct ms_number *number)
{
	int sign = ms_scan_sign(in);
	int64_t exponent;

	if (!ms_scan_digits(in, 1, 6, &exponent))
		return false;
	number->scale -= sign < 0 ? -exponent : exponent;
	number->whole = false;
	return true;
}

bool ms_number_scan(struct ms_bytes text, char point, struct ms_number *out)
{
	struct ms_scanner in = ms_scanner_on(text);
	int sign = ms_scan_sign(&in);
	const uint8_t *start = in.at;
	int64_t whole_digits;

	*out = (struct ms_number){ .negative = sign < 0 };
	whole_digits = scan_digits(&in, out);
	out->whole = !ms_scan_byte(&in, point);
	out->scale = scan_digits(&in, out);
	if (whole_digits + out->scale == 0) {
		in.at = start;
		out->whole = false;
		out->nan = ms_scan_word(&in, "nan");
		out->infinite =
			!out->nan && (ms_scan_word(&in, "infinity") || ms_scan_word(&in, "inf"));
		return (out->nan || out->infinite) && ms_scan_done(&in);
	}
	out->mantissa = ms_bytes_at(start, (size_t)(in.at - start));
	if (ms_scan_word(&in, "e") && !scan_exponent(&in, out))
		return false;
	out->exponent = out->significant ? out->exponent - out->scale : 0;
	out->id_like = (whole_digits > 1 && *start == '0') || (sign > 0 && out->whole);
	return ms_scan_done(&in);
}

/* The C library gets the digits without their point, so that no locale matters. */
static double read_slowly(const struct ms_number *number, bool single)
{
	struct ms_buf text = { 0 };
	double real;

	for (size_t i = 0; i < number->mantissa.size; i++)
		if (ms_is_digit(number->mantissa.data[i]))
			ms_buf_add_byte(&text, number->mantissa.data[i]);
	ms_buf_printf(&text, "e%" PRId64, -number->scale);
	real = single ? strtof(ms_buf_text(&text), NULL) : strtod(ms_buf_text(&text), NULL);
	ms_buf_release(&text);
	return number->negative ? -real : real;
}

double ms_number_real(const struct ms_number *number)
{
	double real;

	if (number->nan)
		return NAN;
	if (number->significant > 19)
		return read_slowly(number, false);
	real = number->infinite ? INFINITY
				: ms_real_nearest((struct ms_digits){ (uint64_t)number->digits,
								      (int)number->exponent });
	return number->negative ? -real : real;
}

static double nearest_float(const struct ms_number *number)
{
	double real = ms_number_real(number);
	uint64_t bits;

	/* Rounding twice can go wrong only where the double lies halfway between floats, and then
	 * its low 28 bits are clear. */
	memcpy(&bits, &real, sizeof(bits));
	if (isfinite(real) && (float)real != real && !(bits & 0xfffffff))
		return read_slowly(number, true);
	return (float)real;
}

bool ms_number_value(const struct ms_number *number, const struct ms_type *type,
		     struct ms_value *out)
{
	int64_t zeros = number->exponent + type->scale;

	if (type->kind == MS_FLOAT || type->kind == MS_DOUBLE) {
		out->real = type->kind == MS_FLOAT ? nearest_float(number) : ms_number_real(number);
		return number->infinite || !isinf(out->real);
	}
	if (number->nan || number->infinite || zeros < 0 ||
	    number->significant + zeros > MS_MAX_DECIMAL_DIGITS)
		return false;
	out->integer = (ms_int128)number->digits * ms_power_of_ten((unsigned)zeros);
	if (number->negative)
		out->integer = -out->integer;
	return ms_number_in_range(type, out->integer);
}
