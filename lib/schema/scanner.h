/* Reading a value's text from left to right. What fails to match consumes nothing. */
#ifndef MS_SCHEMA_SCANNER_H
#define MS_SCHEMA_SCANNER_H

#include "base/buf.h"

struct ms_scanner {
	const uint8_t *at, *end;
};

static inline bool ms_is_digit(uint8_t byte)
{
	return byte >= '0' && byte <= '9';
}

static inline bool ms_is_letter(uint8_t byte)
{
	return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

static inline uint8_t ms_ascii_lower(uint8_t byte)
{
	return ms_is_letter(byte) ? byte | 0x20 : byte;
}

/* Without the spaces and tabs around it. */
static inline struct ms_bytes ms_trim(struct ms_bytes text)
{
	for (; text.size && (*text.data == ' ' || *text.data == '\t'); text.size--)
		text.data++;
	while (text.size && (text.data[text.size - 1] == ' ' || text.data[text.size - 1] == '\t'))
		text.size--;
	return text;
}

static inline struct ms_scanner ms_scanner_on(struct ms_bytes text)
{
	const uint8_t *start = text.size ? text.data : (const uint8_t *)"";

	return (struct ms_scanner){ start, start + text.size };
}

static inline bool ms_scan_done(const struct ms_scanner *in)
{
	return in->at == in->end;
}

static inline bool ms_scan_sees_digit(const struct ms_scanner *in)
{
	return in->at < in->end && ms_is_digit(*in->at);
}

static inline bool ms_scan_byte(struct ms_scanner *in, char byte)
{
	bool found = in->at < in->end && *in->at == (uint8_t)byte;

	in->at += found;
	return found;
}

/* -1, 1, or 0 for none. */
static inline int ms_scan_sign(struct ms_scanner *in)
{
	return ms_scan_byte(in, '-') ? -1 : ms_scan_byte(in, '+');
}

/* The first size bytes of word, in any case. */
static inline bool ms_scan_prefix(struct ms_scanner *in, const char *word, size_t size)
{
	if (size > (size_t)(in->end - in->at))
		return false;
	for (size_t i = 0; i < size; i++)
		if (ms_ascii_lower(in->at[i]) != ms_ascii_lower((uint8_t)word[i]))
			return false;
	in->at += size;
	return true;
}

static inline bool ms_scan_word(struct ms_scanner *in, const char *word)
{
	return ms_scan_prefix(in, word, strlen(word));
}

/* Whether the text is this word, in any case. */
static inline bool ms_is_word(struct ms_bytes text, const char *word)
{
	struct ms_scanner in = ms_scanner_on(text);

	return ms_scan_word(&in, word) && ms_scan_done(&in);
}

/* Returns how many digits it took: from least to most, which is below 19, or else 0. */
static inline unsigned ms_scan_digits(struct ms_scanner *in, unsigned least, unsigned most,
				      int64_t *value)
{
	unsigned count = 0;

	for (*value = 0; count < most && ms_scan_sees_digit(in); count++)
		*value = *value * 10 + (*in->at++ - '0');
	if (count >= least)
		return count;
	in->at -= count;
	return 0;
}

#endif
