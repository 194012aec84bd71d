/* Charts in text. Heights run from 0 to 1, and any above 0 leaves a mark. */
#ifndef TOOLS_SHOW_DRAW_H
#define TOOLS_SHOW_DRAW_H

#include "common/table.h"

/* Each adds a cell: one character a height, or one bar of up to width characters. */
void draw_profile(struct table *table, const double *heights, size_t count);
void draw_bar(struct table *table, double height, size_t width);

#endif
