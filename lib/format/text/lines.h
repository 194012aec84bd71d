/* The lines that start in one split of a text file. LF, CRLF and CR all end a line, and empty
 * lines are skipped. */
#ifndef MS_FORMAT_TEXT_LINES_H
#define MS_FORMAT_TEXT_LINES_H

#include "format/text/window.h"

struct ms_lines {
	struct ms_window window;
	uint64_t end;
};

/* The caller closes lines, also after a failure. */
MS_CHECKED enum ms_status ms_lines_open(struct ms_lines *lines, const struct ms_data_file *file,
					size_t split, struct ms_error *err);
/* Lends up to most lines, without their ends, until the next call; *count is 0 at the end.
 * MS_BUF_SLACK bytes past each may be read. For an error, ms_window_offset_of gives a line's
 * offset, and ms_text_locate its number. */
MS_CHECKED enum ms_status ms_lines_next(struct ms_lines *lines, struct ms_bytes *out, size_t most,
					size_t *count, struct ms_error *err);
void ms_lines_close(struct ms_lines *lines); /* accepts a zeroed one */

/* Moves a window past the next line end, of any kind, or to the end of the text. */
MS_CHECKED enum ms_status ms_window_skip_line(struct ms_window *window, struct ms_error *err);

#endif
