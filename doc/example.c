/* Prints a table's statistics, and the files that may hold rows for which a condition is true.
 *
 *	cc example.c -o example $(pkg-config --cflags --libs metastore)
 *	./example sales "price > 100"
 */
#include <inttypes.h>
#include <metastore.h>
#include <stdio.h>

static void print_column(const struct ms_table_column *column)
{
	const char *min = ms_column_min(column, NULL), *max = ms_column_max(column, NULL);
	int64_t nulls = ms_column_null_count(column);
	bool exact;
	int64_t distinct = ms_column_distinct_count(column, &exact);

	printf("%s %s", ms_column_name(column), ms_column_type(column));
	if (nulls >= 0)
		printf(", %" PRId64 " null", nulls);
	if (distinct >= 0)
		printf(", %s%" PRId64 " distinct", exact ? "" : "about ", distinct);
	if (min && max)
		printf(", %s to %s", min, max);
	putchar('\n');
}

int main(int argc, char **argv)
{
	struct ms_table *table = NULL;
	struct ms_kept_files *files = NULL;
	struct ms_error err;
	enum ms_status status;

	if (argc != 3) {
		fprintf(stderr, "usage: %s ROOT CONDITION\n", argv[0]);
		return 2;
	}
	if ((status = ms_table_open(&table, argv[1], NULL, &err)) != MS_OK)
		goto out;
	printf("%s: %" PRId64 " rows in %" PRId64 " files\n", ms_table_name(table),
	       ms_table_row_count(table), ms_table_file_count(table));
	for (size_t i = 0; i < ms_table_column_count(table); i++)
		print_column(ms_table_column_at(table, i));

	if ((status = ms_table_prune(&files, table, argv[2], &err)) != MS_OK)
		goto out;
	for (size_t i = 0; i < ms_kept_files_count(files); i++)
		printf("read %s\n", ms_kept_files_path(files, i));
out:
	if (status != MS_OK)
		fprintf(stderr, "%s\n", err.message);
	ms_kept_files_destroy(files);
	ms_table_close(table);
	return status != MS_OK;
}
