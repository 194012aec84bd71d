#include "schema/infer.h"

#include "base/limits.h"
#include "schema/calendar.h"
#include "schema/number.h"
#include "schema/real.h"

#define NUMBERS (MS_SEEN_WHOLE | MS_SEEN_FRACTION | MS_SEEN_NOT_FINITE)
#define NEAR_NUMBERS (MS_SEEN_COMMA | MS_SEEN_GROUPED | MS_SEEN_FORMATTED)
#define LOCAL_DATES (MS_SEEN_DATE | MS_SEEN_LOCAL | MS_SEEN_SHORT_YEAR)

static uint16_t clamp_digits(int64_t count)
{
	return (uint16_t)MS_MIN(MS_MAX(count, 0), UINT16_MAX);
}

static bool survives_double(const struct ms_number *number)
{
	if (number->significant <= MS_SAFE_DIGITS && llabs(number->exponent) < 290)
		return true;
	return number->significant <= 17 &&
	       ms_real_gives_back(
		       ms_number_real(number),
		       (struct ms_digits){ (uint64_t)number->digits, (int)number->exponent });
}

uint32_t ms_seen_of_whole(uint64_t size)
{
	return MS_SEEN_WHOLE | (size > INT32_MAX ? MS_SEEN_PAST_INT32 : 0) |
	       (size > MS_SAFE_WHOLE ? MS_SEEN_PAST_DOUBLE : 0);
}

static struct ms_evidence of_number(const struct ms_number *number)
{
	struct ms_evidence evidence = { MS_SEEN_FRACTION,
					clamp_digits(number->significant + number->exponent),
					clamp_digits(number->scale) };
	struct ms_value value;

	if (number->id_like)
		return (struct ms_evidence){ MS_SEEN_TEXT };
	if (number->nan || number->infinite)
		return (struct ms_evidence){ MS_SEEN_NOT_FINITE };
	if (!number->whole)
		evidence.seen |= survives_double(number) ? 0 : MS_SEEN_PAST_DOUBLE;
	else if (ms_number_value(number, &(struct ms_type){ MS_BIGINT }, &value))
		evidence.seen = ms_seen_of_whole(
			(uint64_t)(number->negative ? -value.integer : value.integer));
	else
		evidence.seen = ms_seen_of_whole(UINT64_MAX) | MS_SEEN_PAST_INT64;
	return evidence;
}

static bool is_placeholder(struct ms_bytes text)
{
	static const char *const words[] = {
		"",	   "-",	      "--",	"?",	 ".",	   "na",      "n/a",
		"#n/a",	   "null",    "(null)", "none",	 "nil",	   "missing", "0000-00-00",
		"#div/0!", "#value!", "#ref!",	"#num!", "#name?", "#null!"
	};

	for (size_t i = 0; i < MS_COUNT(words); i++)
		if (ms_is_word(text, words[i]))
			return true;
	return false;
}

/* 1,234 or 1,234,567.5, with these two marks. */
static bool is_grouped(struct ms_bytes text, char group, char point)
{
	struct ms_scanner in = ms_scanner_on(text);
	int64_t digits;

	ms_scan_sign(&in);
	if (!ms_scan_digits(&in, 1, 3, &digits) || !digits || !ms_scan_byte(&in, group))
		return false;
	do {
		if (!ms_scan_digits(&in, 3, 3, &digits))
			return false;
	} while (ms_scan_byte(&in, group));
	if (ms_scan_byte(&in, point))
		ms_scan_digits(&in, 1, 18, &digits);
	return ms_scan_done(&in);
}

static bool scan_ornament(struct ms_scanner *in)
{
	static const char *const marks[] = { "$", "€", "£",	 "¥",	   "₹",
					     "%", "(", ")",	 "-",	   "\u2212",
					     " ", "'", "\u2019", "\u00a0", "\u202f" };

	for (size_t i = 0; i < MS_COUNT(marks); i++)
		if (ms_scan_word(in, marks[i]))
			return true;
	return false;
}

/* As a spreadsheet shows a number: $5, 12 %, (17.75), 17.75-, 1 234,5. */
static bool is_formatted(struct ms_bytes text)
{
	struct ms_scanner in = ms_scanner_on(text);
	bool ornate = false;
	int64_t digits;

	while (scan_ornament(&in))
		ornate |= in.at[-1] != '-';
	if ((in.end - in.at > 1 && in.at[0] == '0' && ms_is_digit(in.at[1])) ||
	    !ms_scan_digits(&in, 1, 18, &digits))
		return false;
	for (struct ms_scanner next = in;; in = next) {
		bool plain = ms_scan_byte(&next, '.') || ms_scan_byte(&next, ',');

		if (plain ? !ms_scan_digits(&next, 1, 18, &digits)
			  : ms_scan_byte(&next, '-') || !scan_ornament(&next) ||
				    !ms_scan_digits(&next, 3, 3, &digits))
			break;
		ornate |= !plain;
	}
	while (scan_ornament(&in))
		ornate = true;
	return ornate && ms_scan_done(&in);
}

/* 31/01/24 or 31-Jan-24, and maybe a time. With points it is as often a version. */
static bool has_short_year(struct ms_bytes text, char separator)
{
	struct ms_scanner in = ms_scanner_on(text);
	int64_t digits;

	if (!ms_scan_digits(&in, separator == '.' ? 2 : 1, 2, &digits) ||
	    !ms_scan_byte(&in, separator))
		return false;
	if (in.end - in.at > 3 && ms_is_letter(*in.at))
		in.at += 3;
	else if (!ms_scan_digits(&in, separator == '.' ? 2 : 1, 2, &digits))
		return false;
	return ms_scan_byte(&in, separator) && ms_scan_digits(&in, 2, 2, &digits) &&
	       (ms_scan_done(&in) || ms_scan_byte(&in, ' '));
}

static uint32_t of_other_text(struct ms_bytes text, char point)
{
	struct ms_number number;

	if (ms_is_word(text, "true") || ms_is_word(text, "false"))
		return MS_SEEN_BOOLEAN;
	if (is_placeholder(text))
		return MS_SEEN_PLACEHOLDER;
	/* Without a comma, groups between dots are more often an address. */
	if (is_grouped(text, ',', '.') ||
	    ((point == ',' || memchr(text.data, ',', text.size)) && is_grouped(text, '.', ',')))
		return MS_SEEN_GROUPED;
	if (ms_number_scan(text, ',', &number) && !number.id_like)
		return MS_SEEN_COMMA;
	if (has_short_year(text, '/') || has_short_year(text, '-') || has_short_year(text, '.'))
		return MS_SEEN_SHORT_YEAR;
	return is_formatted(text) ? MS_SEEN_FORMATTED : MS_SEEN_TEXT;
}

struct ms_evidence ms_evidence_of(struct ms_bytes cell, char point, bool quoted)
{
	struct ms_bytes text = ms_trim(cell);
	struct ms_number number;
	struct ms_moment moment;

	if (!quoted && ms_number_scan(text, point, &number))
		return of_number(&number);
	if (ms_moment_scan(text, 0, &moment))
		return (struct ms_evidence){ moment.seen };
	return (struct ms_evidence){ quoted ? MS_SEEN_TEXT : of_other_text(text, point) };
}

void ms_evidence_add(struct ms_evidence *evidence, struct ms_bytes cell)
{
	struct ms_evidence other;

	if (evidence->seen & MS_SEEN_TEXT)
		return;
	other = ms_evidence_of(cell, '.', false);
	ms_evidence_merge(evidence, &other);
}

static bool has_several(uint32_t bits)
{
	return bits & (bits - 1);
}

static unsigned precision_of(const struct ms_evidence *evidence)
{
	return (unsigned)evidence->whole_digits + evidence->fraction_digits;
}

/* Whether it is text whatever follows. More evidence never undoes this, so forgetting the rest
 * keeps merging associative. */
static bool is_plain_text(const struct ms_evidence *evidence)
{
	uint32_t seen = evidence->seen;
	int families = !!(seen & (NUMBERS | NEAR_NUMBERS)) + !!(seen & MS_SEEN_BOOLEAN) +
		       !!(seen & LOCAL_DATES) + !!(seen & MS_SEEN_ZONED) + !!(seen & MS_SEEN_TIME);

	if ((seen & MS_SEEN_PAST_DOUBLE) &&
	    ((seen & MS_SEEN_NOT_FINITE) || precision_of(evidence) > MS_MAX_DECIMAL_DIGITS))
		return true;
	return (seen & MS_SEEN_TEXT) || families > 1 || has_several(seen & MS_SEEN_ORDER) ||
	       has_several(seen & MS_SEEN_YEAR_LAST);
}

void ms_evidence_merge(struct ms_evidence *into, const struct ms_evidence *other)
{
	into->seen |= other->seen;
	into->whole_digits = MS_MAX(into->whole_digits, other->whole_digits);
	into->fraction_digits = MS_MAX(into->fraction_digits, other->fraction_digits);
	if (is_plain_text(into))
		*into = (struct ms_evidence){ MS_SEEN_TEXT };
}

static bool lacks_order(uint32_t seen)
{
	return (seen & MS_SEEN_YEAR_LAST) && !(seen & MS_SEEN_ORDER);
}

static enum ms_kind kind_of(const struct ms_evidence *evidence)
{
	uint32_t seen = evidence->seen;

	if (!seen)
		return MS_NULL;
	if (is_plain_text(evidence) ||
	    (seen & (MS_SEEN_PLACEHOLDER | MS_SEEN_SHORT_YEAR | NEAR_NUMBERS)) || lacks_order(seen))
		return MS_STRING;
	if (seen & (MS_SEEN_FRACTION | MS_SEEN_NOT_FINITE | MS_SEEN_PAST_INT64))
		return seen & MS_SEEN_PAST_DOUBLE ? MS_DECIMAL : MS_DOUBLE;
	if (seen & (MS_SEEN_LOCAL | MS_SEEN_ZONED))
		return MS_TIMESTAMP;
	if (seen & (MS_SEEN_DATE | MS_SEEN_TIME))
		return seen & MS_SEEN_DATE ? MS_DATE : MS_TIME;
	return seen & MS_SEEN_BOOLEAN ? MS_BOOLEAN : MS_BIGINT;
}

struct ms_type ms_evidence_type(const struct ms_evidence *evidence)
{
	struct ms_type type = { kind_of(evidence), .inferred = true, .evidence = *evidence };

	if (type.kind == MS_DECIMAL) {
		type.precision = (uint8_t)MS_MAX(precision_of(evidence), 1);
		type.scale = (uint8_t)evidence->fraction_digits;
	} else if (type.kind == MS_TIME || type.kind == MS_TIMESTAMP) {
		type.scale = evidence->seen & MS_SEEN_NANOS ? 9 : 6;
		type.utc = evidence->seen & MS_SEEN_ZONED;
	}
	return type;
}

#define DECLARE_DATES(s) \
	"day and month could be swapped, so it stays text; declare it with --schema, as " \
	"DATE FORMAT 'dd" s "MM" s "yyyy' or 'MM" s "dd" s "yyyy'"

const char *ms_evidence_advice(const struct ms_evidence *evidence)
{
	uint32_t seen = evidence->seen;

	if (lacks_order(seen) && (seen & (MS_SEEN_LOCAL | MS_SEEN_ZONED)))
		return "day and month could be swapped, so it stays text; declare it with "
		       "--schema, as TIMESTAMP with a FORMAT such as 'dd/MM/yyyy HH:mm'";
	if (lacks_order(seen))
		return seen & MS_SEEN_SLASHED  ? DECLARE_DATES("/")
		       : seen & MS_SEEN_DOTTED ? DECLARE_DATES(".")
					       : DECLARE_DATES("-");
	if (seen & MS_SEEN_SHORT_YEAR)
		return "it looks like dates with two-digit years, so it stays text; declare it "
		       "with --schema, as DATE with a FORMAT such as 'dd/MM/yy'";
	if (seen & MS_SEEN_FORMATTED)
		return "it looks like numbers with currency signs, brackets or other formatting, "
		       "so it stays text; export it without them";
	if (seen & MS_SEEN_GROUPED)
		return "it looks like numbers with thousands separators, so it stays text; export "
		       "it without them (--decimal-comma reads 1,234 as a fraction, but not "
		       "1.234,5)";
	if (seen & MS_SEEN_COMMA)
		return "it looks like numbers with decimal commas, so it stays text; "
		       "--decimal-comma reads them";
	if ((seen & MS_SEEN_PLACEHOLDER) && seen != MS_SEEN_PLACEHOLDER)
		return "placeholders such as NA, -, \"\" or spaces keep it text; name each with "
		       "--null, as in --null NA --null ''";
	return NULL;
}
