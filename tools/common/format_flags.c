#include "common/format_flags.h"

#include "base/text.h"

static enum ms_status parse_schema_file(const char *path, json_t **out, struct ms_error *err)
{
	return ms_options_load_schema(ms_fs_posix(), path, out, err);
}

static enum ms_status parse_schema(const char *text, json_t **out, struct ms_error *err)
{
	struct ms_arena arena = { 0 };
	struct ms_provided provided;
	const char *path = ms_provided_path(&arena, text);
	enum ms_status status;

	if (path)
		status = parse_schema_file(path, out, err);
	else if ((status = ms_provided_parse(&arena, text, &provided, err)) == MS_OK)
		*out = ms_provided_to_json(&provided, NULL);
	ms_arena_release(&arena);
	return status;
}

static enum ms_status parse_config(const char *path, json_t **out, struct ms_error *err)
{
	return ms_options_load_json(ms_fs_posix(), path, out, err);
}

const struct cli_option format_flags[] = {
	{ .help = "Which files" },
	{ "include", "GLOB", "only files that match; repeatable", CLI_REPEATED, .key = "include" },
	{ "exclude", "GLOB", "leave out files that match; repeatable", CLI_REPEATED,
	  .key = "exclude" },

	{ .help = "Providing a schema" },
	{ "schema", "TEXT", "columns in Drill's language: 'zip VARCHAR, n INT'", CLI_CUSTOM,
	  .key = "schema", .parse = parse_schema },
	{ "schema-file", "PATH", "the same from a file shaped like .drill.schema", CLI_CUSTOM,
	  .key = "schema", .parse = parse_schema_file },
	{ "no-schema", NULL, "forget a remembered schema", CLI_CONSTANT, .key = "schema",
	  .constant = "null" },

	{ .help = "Text files" },
	{ "encoding", "NAME", "convert from this encoding (default: UTF-8)", CLI_TEXT,
	  .key = "encoding" },
	{ "delimiter", "CHAR", "between cells (default: inferred)", CLI_TEXT, .key = "delimiter" },
	{ "quote", "CHAR", "around cells (default: \"); '' for none", CLI_TEXT, .key = "quote" },
	{ "escape", "CHAR", "before a quote in a cell (default: another quote)", CLI_TEXT,
	  .key = "escape" },
	{ "comment", "CHAR", "skip lines that start with this", CLI_TEXT, .key = "comment" },
	{ "skip-lines", "N", "skip the first N lines of each file", CLI_COUNT,
	  .key = "skip_lines" },
	{ "header", NULL, "the first row names the columns", CLI_FLAG, .key = "header" },
	{ "no-header", NULL, "the first row is data", CLI_CONSTANT, .key = "header",
	  .constant = "false" },
	{ "null", "TEXT", "a cell that means null; repeatable", CLI_REPEATED, .key = "null" },
	{ "trim", NULL, "take spaces off both ends of unquoted cells", CLI_FLAG, .key = "trim" },
	{ "skip-blank-rows", NULL, "leave out rows of only delimiters", CLI_FLAG,
	  .key = "skip_blank_rows" },
	{ "decimal-comma", NULL, "numbers are written 1,5", CLI_FLAG, .key = "decimal_comma" },
	{ "all-text", NULL, "infer no types", CLI_FLAG, .key = "all_text" },

	{ .help = "Logs" },
	{ "regex", "RE", "matches a whole line, with a group for each column", CLI_TEXT,
	  .key = "regex" },
	{ "log-preset", "NAME", "common, combined or syslog", CLI_TEXT, .key = "log_preset" },
	{ "format-config", "FILE", "Drill's logRegex configuration", CLI_CUSTOM,
	  .key = "format_config", .parse = parse_config },
	{ "max-errors", "N", "unmatched lines that a file may have (default: 10)", CLI_COUNT,
	  .key = "max_errors" },
	{ 0 },
};
