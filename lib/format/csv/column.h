/* From cells as a file has them to their values as text. */
#ifndef MS_FORMAT_CSV_COLUMN_H
#define MS_FORMAT_CSV_COLUMN_H

#include "format/csv/rows.h"
#include "schema/cells.h"

/* Takes off a cell's quotes and escapes, and padding if the dialect trims. False if it is null.
 * The result borrows from the rows or lives in arena. */
bool ms_csv_cell(struct ms_arena *arena, const struct ms_csv_dialect *dialect,
		 struct ms_bytes *cell);

/* The same for one cell of every row, with the options' nulls. text has a slot a row. */
struct ms_cells ms_csv_column(struct ms_arena *arena, const struct ms_csv_dialect *dialect,
			      const struct ms_format_options *options,
			      const struct ms_csv_rows *rows, size_t cell, struct ms_bytes *text);

#endif
