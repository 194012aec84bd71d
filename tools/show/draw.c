#include "show/draw.h"

#include <math.h>

#define EIGHTHS 8

static size_t steps_of(double height, size_t most)
{
	return height > 0 ? (size_t)MS_MAX(lround(height * (double)most), 1) : 0;
}

void draw_profile(struct table *table, const double *heights, size_t count)
{
	/* Without the full block, which would join the row above. */
	static const char *const blocks[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇" };
	static const char *const plain[] = { " ", "_", ".", ":", "=", "+", "*", "#" };
	const char *const *marks = terminal_of_stdout()->ascii ? plain : blocks;
	struct ms_buf cell = { 0 };

	for (size_t i = 0; i < count; i++)
		ms_buf_add_text(&cell, marks[steps_of(heights[i], MS_COUNT(blocks) - 1)]);
	table_add(table, ms_buf_bytes(&cell));
	ms_buf_release(&cell);
}

void draw_bar(struct table *table, double height, size_t width)
{
	static const char *const blocks[] = { "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" };
	struct ms_buf cell = { 0 };

	for (size_t left = steps_of(height, width * EIGHTHS), step; left; left -= step) {
		step = MS_MIN(left, EIGHTHS);
		ms_buf_add_text(&cell, terminal_of_stdout()->ascii ? "#" : blocks[step - 1]);
	}
	table_add(table, ms_buf_bytes(&cell));
	ms_buf_release(&cell);
}
