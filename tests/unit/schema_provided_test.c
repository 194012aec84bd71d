#include "base/limits.h"
#include "schema/provided.h"
#include "schema_support.h"

static struct ms_provided provided;

static enum ms_status parse(const char *text)
{
	return ms_provided_parse(&test_arena, text, &provided, &test_error);
}

static enum ms_status parse_file(const char *text)
{
	json_t *json = json_loads(text, 0, NULL);
	enum ms_status status;

	cr_assert_not_null(json, "%s", text);
	status = ms_provided_from_json(&test_arena, json, &provided, &test_error);
	json_decref(json);
	return status;
}

static const char *provided_text(void)
{
	struct ms_buf text = { 0 };

	ms_provided_format(&text, &provided);
	return keep_text(&text);
}

Test(language, each_spelling_reads_and_survives_both_printed_forms)
{
	static const char *const cases[][2] = {
		{ "inline=(`id` int not null default '-1', day DATE FORMAT 'dd.MM.yyyy')",
		  "`id` INT NOT NULL DEFAULT '-1', `day` DATE FORMAT 'dd.MM.yyyy'" },
		{ "a integer, b smallint, c uint4, d uint8, e numeric, f dec(9), g double "
		  "precision",
		  "`a` INT, `b` INT, `c` BIGINT, `d` DECIMAL(20, 0), `e` DECIMAL(38, 0), "
		  "`f` DECIMAL(9, 0), `g` DOUBLE" },
		{ "a character varying(5), b char, c binary(2), d interval day",
		  "`a` VARCHAR(5), `b` VARCHAR, `c` VARBINARY(2), `d` INTERVAL" },
		{ "a time(0), b timestamp(4), c timestamp(7) with time zone",
		  "`a` TIME(3), `b` TIMESTAMP, `c` TIMESTAMP(9) WITH TIME ZONE" },
		{ "t timestamp format 'yyyy-MM-dd''T''HH Z'",
		  "`t` TIMESTAMP WITH TIME ZONE FORMAT 'yyyy-MM-dd\\'T\\'HH Z'" },
		{ "s struct<a int not null, b array<array<map<varchar, struct<c date>>>>>",
		  "`s` STRUCT<`a` INT NOT NULL, `b` ARRAY<ARRAY<MAP<VARCHAR, STRUCT<`c` "
		  "DATE>>>>>" },
		{ "`a\\`b\\\\` INT, \"x y\" INT, größe INT",
		  "`a\\`b\\\\` INT, `x y` INT, `größe` INT" },
		{ "inline INT, path INT, properties INT",
		  "`inline` INT, `path` INT, `properties` INT" },
		{ "( // one\n a /* two */ INT\r\n)", "`a` INT" },
		{ "a INT PROPERTIES {'drill.default' = '1', 'drill.blank-as' = '0', 'mine' = 'x'}",
		  "`a` INT DEFAULT '1' PROPERTIES { 'drill.blank-as' = '0' }" },
		{ "() PROPERTIES {'drill.logRegex.regex' = '(\\d+) \\\\w'}", "" },
	};

	for (size_t i = 0; i < MS_COUNT(cases); i++) {
		const char *text;
		json_t *json;

		assert_ok(parse(cases[i][0]));
		cr_expect_str_eq(schema_text(&provided.schema), cases[i][1]);
		text = provided_text();
		assert_ok(parse(text));
		json = ms_provided_to_json(&provided, "t");
		assert_ok(ms_provided_from_json(&test_arena, json, &provided, &test_error));
		json_decref(json);
		cr_expect_str_eq(provided_text(), text);
	}
	cr_expect_str_eq(ms_provided_property(&provided, "drill.logRegex.regex"), "(\\d+) \\w");
}

Test(language, the_tables_properties_need_no_parentheses)
{
	static const char *const texts[] = { "(a INT) properties {`drill.strict`=`true`}",
					     "a INT PROPERTIES {'drill.strict' = 'TRUE'}",
					     "inline=PROPERTIES {\"drill.strict\" = \"true\"}" };

	for (size_t i = 0; i < MS_COUNT(texts); i++) {
		assert_ok(parse(texts[i]));
		cr_expect(provided.strict, "%s", texts[i]);
	}
}

Test(language, a_mistake_is_pointed_at)
{
	static const char *const cases[][2] = {
		{ "é INT, b INTT", "at character 10 (\"INTT\"): expected a type" },
		{ "a INT,\n  b INT NOT NUL\n", "at line 2, character 13 (\"NUL\"): expected NULL" },
		{ "a INT b INT", "at character 7 (\"b INT\"): expected \",\"" },
		{ "(a INT", "at the end: expected \",\" or \")\"" },
		{ "", "at the end: expected a column's name" },
		{ "unit price INT", "`backticks`" },
		{ "a INT DEFAULT 5", "at character 15 (\"5\"): expected text in quotes" },
		{ "`a INT", "at character 1 (\"`a INT\"): this quote is not closed" },
		{ "a DECIMAL(39)", "precision from 1 to 38" },
		{ "a DECIMAL(2, 3)", "scale from 0 to 2" },
		{ "a VARCHAR(99999999999999999999)", "expected a length" },
		{ "a MAP<INT>", "expected \",\"" },
		{ "a INT, a INT", "at character 8 (\"a INT\"): column \"a\" is listed twice" },
		{ "a INT DEFAULT 'x'", "the default of column \"a\": \"x\" does not convert" },
		{ "a DATE FORMAT 'qq'", "the letter q" },
		{ "a INT PROPERTIES {'drill.blank-as' = '1'}", "null, 0 or skip" },
		{ "a INT PROPERTIES {'drill.blank_as' = '0'}", "did you mean \"drill.blank-as\"" },
		{ "(a INT) PROPERTIES {'drill.strict' = 'yes'}", "true or false" },
		{ "(a INT) PROPERTIES {'drill.default' = '1'}", "a property of a column" },
		{ "(a INT) x", "expected PROPERTIES" },
		{ "a\xff INT", "not UTF-8" },
	};

	for (size_t i = 0; i < MS_COUNT(cases); i++)
		expect_failure(parse(cases[i][0]), MS_EUSAGE, cases[i][1]);
}

static const char *nested(int depth)
{
	struct ms_buf text = { 0 };

	ms_buf_add_text(&text, "a ");
	for (int i = 0; i < 2 * depth + 1; i++)
		ms_buf_add_text(&text, i < depth ? "ARRAY<" : i == depth ? "INT" : ">");
	return keep_text(&text);
}

static const char *wide(int count)
{
	struct ms_buf text = { 0 };

	for (int i = 0; i < count; i++)
		ms_buf_printf(&text, "%sc%d INT", i ? "," : "", i);
	return keep_text(&text);
}

Test(language, the_limits_are_exact)
{
	assert_ok(parse(nested(MS_MAX_DEPTH)));
	expect_failure(parse(nested(MS_MAX_DEPTH + 1)), MS_EUSAGE, "limit of 100");
	expect_failure(parse(nested(100000)), MS_EUSAGE, "limit of 100");
	assert_ok(parse(wide(MS_MAX_COLUMNS)));
	expect_failure(parse(wide(MS_MAX_COLUMNS + 1)), MS_EUSAGE, "limit of 100000 columns");
}

Test(language, a_path_may_be_quoted)
{
	cr_expect_str_eq(ms_provided_path(&test_arena, "path=//a/b c"), "//a/b c");
	cr_expect_str_eq(ms_provided_path(&test_arena, " PATH = `/a/b` "), "/a/b");
	cr_expect_null(ms_provided_path(&test_arena, "path VARCHAR"));
}

Test(schema_file, drills_shape_is_read)
{
	assert_ok(parse_file(
		"{\"table\": \"dfs.tmp.`t`\", \"version\": 1, \"schema\": {\"type\": "
		"\"tuple_schema\","
		"\"properties\": {\"drill.strict\": true}, \"columns\": ["
		"{\"name\": \"id\", \"type\": \"INT\", \"mode\": \"REQUIRED\","
		" \"properties\": {\"drill.default\": \"-1\"}},"
		"{\"name\": \"d\", \"type\": \"DATE\", \"format\": \"yyMMdd\"},"
		"{\"name\": \"l\", \"type\": \"ARRAY<INT>\", \"mode\": \"REPEATED\"}]}}"));
	cr_expect(provided.strict);
	cr_expect_str_eq(
		schema_text(&provided.schema),
		"`id` INT NOT NULL DEFAULT '-1', `d` DATE FORMAT 'yyMMdd', `l` ARRAY<INT>");
}

#define COLUMNS(text) "{\"schema\": {\"columns\": [" text "]}}"

Test(schema_file, a_mistake_is_named)
{
	static const char *const cases[][2] = {
		{ "[]", "expected {\"schema\"" },
		{ "{\"version\": 2, \"schema\": {}}", "\"version\" must be 1" },
		{ "{\"schema\": {\"colums\": []}}", "unknown key \"colums\"" },
		{ COLUMNS("{\"name\": \"a\"}"), "entry 1 of \"columns\": it has no \"type\"" },
		{ COLUMNS("{\"name\": [], \"type\": \"INT\"}"), "\"name\" must be a string" },
		{ COLUMNS("{\"name\": \"a\", \"type\": \"INT x\"}"), "of \"a\": at character 5" },
		{ COLUMNS("{\"name\": \"a\", \"type\": \"INT\", \"mode\": \"REPEATED\"}"), "mode" },
		{ COLUMNS("{\"name\": \"a\", \"type\": \"INT\"}, {\"name\": \"a\", \"type\": "
			  "\"INT\"}"),
		  "listed twice" },
	};

	for (size_t i = 0; i < MS_COUNT(cases); i++)
		expect_failure(parse_file(cases[i][0]), MS_EUSAGE, cases[i][1]);
}

/* To a file with the directory column k. */
static enum ms_status apply(const char *text, struct ms_schema *out)
{
	struct ms_schema own = schema_of("k INT, a INT, b VARBINARY, s STRUCT<x INT, y INT>");

	for (size_t i = 0; i < own.count; i++) {
		own.fields[i].origin = i ? MS_FROM_DATA : MS_FROM_DIRECTORY;
		own.fields[i].id = (int32_t)i;
	}
	own.fields[0].type = inferred_from("1");
	assert_ok(parse(text));
	return ms_provided_apply(&test_arena, &provided, &own, out, &test_error);
}

Test(provided, listed_columns_follow_the_directories_and_lead_the_rest)
{
	struct ms_schema out;

	assert_ok(apply("B VARCHAR, new DATE NOT NULL, s STRUCT<y BIGINT>, k VARCHAR", &out));
	cr_expect_str_eq(schema_text(&out), "`k` VARCHAR, `B` VARCHAR, `new` DATE NOT NULL, "
					    "`s` STRUCT<`y` BIGINT, `x` INT>, `a` INT");
	cr_expect_eq(out.fields[1].origin, MS_FROM_DATA | MS_FROM_PROVIDED);
	cr_expect_eq(out.fields[1].id, 2);
	cr_expect_eq(out.fields[1].type.forms, MS_FORM_CONVERTED);
	cr_expect_str_eq(out.fields[1].aliases[0], "b");
	cr_expect_eq(out.fields[2].origin, MS_FROM_PROVIDED);
}

Test(provided, strict_drops_all_other_columns_but_the_directories)
{
	struct ms_schema out;

	assert_ok(apply("(s STRUCT<y INT>) PROPERTIES {'drill.strict' = 'true'}", &out));
	cr_expect_str_eq(schema_text(&out), "`k` BIGINT, `s` STRUCT<`y` INT>");
}

Test(provided, a_real_type_can_only_widen)
{
	struct ms_schema out;

	expect_failure(apply("a DATE", &out), MS_ESCHEMA,
		       "column \"a\": INT cannot be read as DATE");
	expect_failure(apply("s STRUCT<x DATE>", &out), MS_ESCHEMA, "column \"x\": INT cannot");
	expect_failure(apply("s ARRAY<INT>", &out), MS_ESCHEMA, "cannot be read as ARRAY<INT>");
}
