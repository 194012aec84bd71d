/* The terminal on stdout, and making text fit it. All text here is valid, printable UTF-8. */
#ifndef TOOLS_COMMON_TERMINAL_H
#define TOOLS_COMMON_TERMINAL_H

#include "base/buf.h"

struct terminal {
	size_t width; /* 0 if stdout is not a terminal */
	bool ascii;   /* it is one, and does not speak UTF-8 */
};

const struct terminal *terminal_of_stdout(void);

/* The character cells that text covers. */
size_t terminal_width_of(const char *text);
/* Appends as much of text's start and end as fits these widths, with a mark between them. */
void terminal_cut(struct ms_buf *out, const char *text, size_t head, size_t tail);
/* Appends a value cut to width. A number keeps its magnitude: 4.610…e+18. */
void terminal_cut_value(struct ms_buf *out, const char *text, size_t width);

#endif
