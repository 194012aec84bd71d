#include "common/table.h"

#include <langinfo.h>
#include <locale.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <utf8proc.h>

#include "base/text.h"
#include "common/console.h"

#define GAP 2

static bool user_speaks_utf8(void)
{
	locale_t user = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
	const char *name;
	bool utf8;

	if (user) {
		utf8 = strcmp(nl_langinfo_l(CODESET, user), "UTF-8") == 0;
		freelocale(user);
		return utf8;
	}
	/* As after ssh to a host that lacks the locale: its name still tells. */
	if (!((name = getenv("LC_ALL")) && *name) && !((name = getenv("LC_CTYPE")) && *name))
		name = getenv("LANG");
	return name && strcasestr(name, "utf");
}

const struct terminal *terminal_of_stdout(void)
{
	static struct terminal terminal;
	static bool known;
	struct winsize size = { 0 };

	if (!known && isatty(STDOUT_FILENO)) {
		ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
		terminal = (struct terminal){ size.ws_col ? size.ws_col : 80, !user_speaks_utf8() };
	}
	known = true;
	return &terminal;
}

/* Steps over one character of valid UTF-8, and returns the cells that it covers. */
static size_t step(const char **text)
{
	int32_t point = 0;

	if ((uint8_t) * *text < 0x80) {
		++*text;
		return 1;
	}
	*text += MS_MAX(utf8proc_iterate((const uint8_t *)*text, -1, &point), 1);
	return (size_t)utf8proc_charwidth(point);
}

static size_t width_of(const char *text)
{
	size_t width = 0;

	while (*text)
		width += step(&text);
	return width;
}

/* The end of the longest prefix that covers at most width cells. */
static const char *prefix_end(const char *text, size_t width)
{
	for (size_t used = 0; *text;) {
		const char *next = text;

		if ((used += step(&next)) > width)
			break;
		text = next;
	}
	return text;
}

static const char *shortened(struct ms_buf *room, const char *text,
			     const struct table_column *column)
{
	const char *mark = terminal_of_stdout()->ascii ? "~" : "…", *tail = text;
	size_t left = width_of(text), keep = column->width - 1;
	size_t tail_width = column->cut == TABLE_CUT_MIDDLE ? keep * 2 / 3 : 0;

	if (left <= column->width)
		return text;
	room->size = 0;
	ms_buf_add(room, text, (size_t)(prefix_end(text, keep - tail_width) - text));
	ms_buf_add_text(room, mark);
	while (left > tail_width)
		left -= step(&tail);
	ms_buf_add_text(room, prefix_end(tail, 0));
	return ms_buf_text(room);
}

void table_add_column(struct table *table, const char *heading, bool right, enum table_cut cut)
{
	*MS_PUSH(table->columns, table->column_count) =
		(struct table_column){ heading, right, cut };
}

void table_add(struct table *table, struct ms_bytes text)
{
	ms_text_escape(&table->cells, text);
	ms_buf_add_byte(&table->cells, 0);
	table->cell_count++;
}

void table_add_text(struct table *table, const char *text)
{
	table_add(table, ms_bytes_of(text));
}

/* Escaped, like a row of cells. */
static const char *headings_of(const struct table *table, struct ms_buf *row)
{
	for (size_t i = 0; i < table->column_count; i++) {
		ms_text_escape(row,
			       ms_bytes_of(table->no_headings ? "" : table->columns[i].heading));
		ms_buf_add_byte(row, 0);
	}
	return ms_buf_text(row);
}

static void measure(struct table *table)
{
	struct ms_buf room = { 0 };
	const char *cell = headings_of(table, &room);

	for (size_t i = 0; !table->continued && i < table->column_count;
	     i++, cell += strlen(cell) + 1)
		table->columns[i].width = table->columns[i].heading_width = width_of(cell);
	cell = ms_buf_text(&table->cells);
	for (size_t i = 0; table->column_count && i < table->cell_count;
	     i++, cell += strlen(cell) + 1) {
		struct table_column *column = &table->columns[i % table->column_count];
		size_t width = width_of(cell);

		column->width = MS_MAX(column->width, width);
	}
	ms_buf_release(&room);
}

/* The column that can best spare a cell and stay above least, or NULL. */
static struct table_column *roomiest(struct table *table, size_t least, bool spare_headings)
{
	struct table_column *best = NULL;
	size_t best_claim = 0;

	for (size_t i = 0; i < table->column_count; i++) {
		struct table_column *column = &table->columns[i];
		size_t claim = column->width * (column->cut == TABLE_CUT_EARLY ? 2 : 1);

		if (column->cut == TABLE_CUT_NEVER || column->width <= least ||
		    (spare_headings && column->width <= column->heading_width))
			continue;
		if (claim >= best_claim) {
			best = column;
			best_claim = claim;
		}
	}
	return best;
}

static size_t narrowest(const struct table *table, size_t least)
{
	size_t total = GAP * (table->column_count - 1);

	for (size_t i = 0; i < table->column_count; i++) {
		const struct table_column *column = &table->columns[i];

		total += column->cut == TABLE_CUT_NEVER ? column->width
							: MS_MIN(column->width, least);
	}
	return total;
}

bool table_fits(struct table *table, size_t least)
{
	measure(table);
	return !terminal_of_stdout()->width ||
	       narrowest(table, least) <= terminal_of_stdout()->width;
}

/* A table that would wrap however much is cut keeps its values whole. */
static void fit(struct table *table, size_t available)
{
	enum { DATE_WIDTH = 10, LEAST_WIDTH = 5 };
	size_t total = GAP * (table->column_count - 1);

	if (narrowest(table, LEAST_WIDTH) > available)
		return;
	for (size_t i = 0; i < table->column_count; i++) {
		table->columns[i].width = MS_MIN(table->columns[i].width, available);
		total += table->columns[i].width;
	}
	for (; total > available; total--) {
		struct table_column *column = roomiest(table, DATE_WIDTH, true);

		if (!column && !(column = roomiest(table, LEAST_WIDTH, false)))
			break;
		column->width--;
	}
}

/* Blanks are owed until something follows them, so no line ends in padding. */
static void put_cell(struct ms_buf *line, size_t *owed, const struct table_column *column,
		     const char *text)
{
	size_t spare = column->width - width_of(text);

	*owed += column->right ? spare : 0;
	if (*text) {
		memset(ms_buf_reserve(line, *owed), ' ', *owed);
		line->size += *owed;
		*owed = 0;
		ms_buf_add_text(line, text);
	}
	*owed += (column->right ? 0 : spare) + GAP;
}

/* Returns the cell after the row. */
static const char *print_row(const struct table *table, const char *cell, struct ms_buf *line,
			     struct ms_buf *room)
{
	bool fitted = terminal_of_stdout()->width != 0;
	size_t owed = 0;

	line->size = 0;
	for (size_t i = 0; i < table->column_count; i++, cell += strlen(cell) + 1)
		put_cell(line, &owed, &table->columns[i],
			 fitted ? shortened(room, cell, &table->columns[i]) : cell);
	ms_buf_add_byte(line, '\n');
	fputs(ms_buf_text(line), stdout);
	return cell;
}

void table_print(struct table *table)
{
	const char *cell = ms_buf_text(&table->cells), *end = cell + table->cells.size;
	struct ms_buf headings = { 0 }, line = { 0 }, room = { 0 };

	if (!table->column_count)
		return;
	measure(table);
	if (terminal_of_stdout()->width)
		fit(table, terminal_of_stdout()->width);
	console_clear_progress();
	if (!table->no_headings && !table->continued)
		print_row(table, headings_of(table, &headings), &line, &room);
	while (cell < end && !ferror(stdout))
		cell = print_row(table, cell, &line, &room);
	ms_buf_release(&headings);
	ms_buf_release(&line);
	ms_buf_release(&room);
}

void table_flush(struct table *table)
{
	table_print(table);
	table->continued = true;
	table->cells.size = table->cell_count = 0;
}

void table_release(struct table *table)
{
	free(table->columns);
	ms_buf_release(&table->cells);
	*table = (struct table){ 0 };
}
