#include "format/text/lines.h"

/* The first byte at or after from, or the window's size. */
static size_t find(const struct ms_window *window, size_t from, uint8_t byte)
{
	const uint8_t *found = memchr(window->data + from, byte, window->size - from);

	return found ? (size_t)(found - window->data) : window->size;
}

enum ms_status ms_window_skip_line(struct ms_window *window, struct ms_error *err)
{
	for (;;) {
		const uint8_t *data = window->data;
		size_t end = window->at;

		while (end < window->size && data[end] != '\n' && data[end] != '\r')
			end++;
		/* What follows a CR must be known. */
		if (window->ended || end + (data[end] == '\r') < window->size) {
			end += data[end] == '\r' && data[end + 1] == '\n';
			window->at = MS_MIN(end + 1, window->size);
			return MS_OK;
		}
		if (ms_window_fill(window, err) != MS_OK)
			return ms_error_status(err);
	}
}

/* A line that starts right at the split follows a line end in the byte before. */
enum ms_status ms_lines_open(struct ms_lines *lines, const struct ms_data_file *file, size_t split,
			     struct ms_error *err)
{
	uint64_t offset = file->splits[split].offset;

	lines->end = ms_text_split_end(file, split);
	if (ms_window_open(&lines->window, file, split ? offset - 1 : 0, err) != MS_OK)
		return ms_error_status(err);
	lines->window.blind = split > 0;
	return split ? ms_window_skip_line(&lines->window, err) : MS_OK;
}

/* Takes whole lines from the window. Most files lack one kind of line end, so the next of each
 * kind is looked for only once the last is passed. */
static size_t take(struct ms_lines *lines, struct ms_bytes *out, size_t most)
{
	struct ms_window *window = &lines->window;
	size_t lf = find(window, window->at, '\n'), cr = find(window, window->at, '\r'), count = 0;

	while (count < most && !ms_window_reached(&lines->window, lines->end)) {
		size_t start = window->at, end;

		if (lf < start)
			lf = find(window, start, '\n');
		if (cr < start)
			cr = find(window, start, '\r');
		end = MS_MIN(lf, cr);
		if (end == window->size && !window->ended)
			break;
		if (end > start)
			out[count++] = ms_bytes_at(window->data + start, end - start);
		window->at = MS_MIN(end + 1, window->size);
	}
	return count;
}

enum ms_status ms_lines_next(struct ms_lines *lines, struct ms_bytes *out, size_t most,
			     size_t *count, struct ms_error *err)
{
	while (!(*count = take(lines, out, most)) && !ms_window_reached(&lines->window, lines->end))
		if (ms_window_fill(&lines->window, err) != MS_OK)
			return ms_error_status(err);
	lines->window.fruitful = ms_window_place(&lines->window);
	return MS_OK;
}

void ms_lines_close(struct ms_lines *lines)
{
	ms_window_close(&lines->window);
}
