/* Reading text through a format, as the layers above do. */
#ifndef TESTS_UNIT_TEXT_SUPPORT_H
#define TESTS_UNIT_TEXT_SUPPORT_H

#include "format/options.h"
#include "support.h"

struct text_file {
	const char *name; /* "t.json" is JSON, and any other is delimited */
	struct ms_format_options options;
	const char *schema; /* provided */
	size_t split_bytes; /* 0 for the format's own splits */
};

/* A line with the schema and a line of JSON for each row, or else the error after a "!". */
const char *text_read(struct text_file file, struct ms_bytes content);
/* The same, once it was the same with splits of several sizes, with and without AVX2. */
const char *text_read_every_way(struct text_file file, struct ms_bytes content);

/* What follows the first line. */
const char *text_rows(const char *result);

#define expect_text(file, content, expected) \
	cr_expect_str_eq(text_read_every_way(file, ms_bytes_of(content)), expected)
#define expect_text_error(file, content, words) \
	do { \
		const char *result = text_read_every_way(file, ms_bytes_of(content)); \
\
		cr_expect(result[0] == '!' && strstr(result, words), "%s", result); \
	} while (0)

#endif
