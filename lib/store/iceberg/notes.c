#include "store/iceberg/notes.h"

#include "base/intern.h"
#include "base/text.h"

/* A wide table would otherwise have thousands. */
#define MOST_NOTES 20

struct judgement {
	struct ms_snapshot *snapshot;
	size_t column; /* the next one */
	size_t unsaid;
	struct ms_intern names; /* full ones, with case folded */
	struct ms_arena scratch;
};

static void note(struct judgement *judgement, bool fatal, const char *column, const char *text)
{
	struct ms_snapshot *snapshot = judgement->snapshot;
	struct ms_strings *notes = &snapshot->iceberg_notes;

	snapshot->iceberg_readable &= !fatal;
	if (notes->count == MOST_NOTES)
		judgement->unsaid++;
	else if (column)
		notes->items[notes->count++] =
			ms_arena_printf(&snapshot->arena, "column \"%s\": %s", column, text);
	else
		notes->items[notes->count++] = ms_arena_strdup(&snapshot->arena, text);
}

static bool may_pass_signed_range(const struct ms_type *type, const struct ms_summary *summary)
{
	struct ms_value max;

	if (!(type->forms & (MS_FORM_UINT32 | MS_FORM_UINT64)))
		return false;
	if (!summary || summary->max.state == MS_BOUND_OPEN)
		return true;
	max = ms_bound_value(&summary->max, type);
	return !max.is_null && max.integer > (type->forms & MS_FORM_UINT32 ? INT32_MAX : INT64_MAX);
}

static bool needs_conversion(const struct ms_field *field)
{
	const struct ms_type *type = &field->type;
	uint32_t forms = type->forms & ~MS_FORM_NULL;

	if (type->kind == MS_BINARY && forms & (MS_FORM_UUID | MS_FORM_FIXED))
		return forms != MS_FORM_UUID && (forms != MS_FORM_FIXED || !type->length);
	/* Engines read each file's timestamps in its own unit. */
	if (type->kind == MS_TIMESTAMP && !(field->origin & MS_FROM_PROVIDED))
		return false;
	return forms & MS_FORM_CONVERTED;
}

/* Why engines cannot read the field, or NULL. summary is NULL within an array or a map. */
static const char *find_fault(const struct ms_field *field, const struct ms_summary *summary)
{
	const struct ms_type *type = &field->type;

	if (type->forms & MS_FORM_NULL)
		return "Iceberg lacks Parquet's null type";
	if (type->forms & MS_FORM_FLOAT16)
		return "Iceberg lacks float16";
	if (type->forms & MS_FORM_REPEATED)
		return "Trino cannot read a repeated field outside a LIST";
	if (type->kind == MS_INTERVAL)
		return "Iceberg lacks intervals";
	if (type->kind == MS_TIME && type->forms & (MS_FORM_MILLIS | MS_FORM_NANOS))
		return "Iceberg has times in microseconds only";
	if (needs_conversion(field))
		return "some files hold it in a type that Iceberg cannot widen to the table's";
	if (may_pass_signed_range(type, summary))
		return "unsigned values past the signed range would be misread";
	return NULL;
}

static bool holds_structs(const struct ms_type *type)
{
	return (type->kind == MS_ARRAY || type->kind == MS_MAP) &&
	       type->children.fields[type->children.count - 1].type.kind == MS_STRUCT;
}

static void judge_fields(struct judgement *judgement, const struct ms_schema *schema,
			 const char *parent, bool are_columns)
{
	for (size_t i = 0; i < schema->count; i++) {
		const struct ms_field *field = &schema->fields[i];
		const struct ms_type *type = &field->type;
		const char *name =
			parent ? ms_arena_printf(&judgement->scratch, "%s.%s", parent, field->name)
			       : field->name;
		const struct ms_summary *summary =
			are_columns ? &judgement->snapshot->stats[judgement->column++].summary
				    : NULL;
		const char *fault = find_fault(field, summary);
		uint32_t known = judgement->names.count;

		if (ms_intern_word(&judgement->names, ms_text_hash_fold(name)) < known)
			note(judgement, true, name, "another has this name, if case is ignored");
		if (fault)
			note(judgement, true, name, fault);
		else if (type->kind == MS_TIMESTAMP && type->scale == 9)
			note(judgement, false, name, "engines keep only microseconds");
		else if (holds_structs(type) && (!summary || summary->nulls != 0))
			note(judgement, false, name, "PyIceberg 0.11 reads a null here as empty");
		judge_fields(judgement, &type->children, name,
			     are_columns && type->kind == MS_STRUCT);
	}
}

static void judge_files(struct judgement *judgement, uint32_t hazards)
{
	if (hazards & MS_HAZARD_NOT_TEXT)
		note(judgement, true, NULL, "a path or a directory's value is not UTF-8 text");
	if (hazards & MS_HAZARD_LOST_LEVEL)
		note(judgement, true, NULL,
		     "some files hold a column that others take from their directory; engines "
		     "read null for those");
	if (hazards & MS_HAZARD_DEFAULT)
		note(judgement, true, NULL,
		     "engines read null where the provided schema gives a default");
	if (hazards & MS_HAZARD_ZERO_PARTITION)
		note(judgement, false, NULL,
		     "PyIceberg 0.11 reads a directory's 0, false, empty text or 1970-01-01 as "
		     "null");
}

static bool is_strict(const json_t *options)
{
	const json_t *schema = json_object_get(json_object_get(options, "schema"), "schema");
	const char *strict = json_string_value(
		json_object_get(json_object_get(schema, "properties"), "drill.strict"));

	return strict && ms_text_equal_fold(strict, "true");
}

static void judge_parquet(struct judgement *judgement, const struct ms_iceberg *iceberg,
			  const struct ms_manifests *manifests)
{
	uint32_t hazards = ms_utf8_valid(ms_bytes_of(iceberg->location)) ? 0 : MS_HAZARD_NOT_TEXT;

	for (size_t i = 0; i < manifests->count; i++)
		hazards |= manifests->items[i].iceberg.hazards;
	judge_files(judgement, hazards);
	if (iceberg->id_clash)
		note(judgement, true, iceberg->id_clash, "the files disagree on its field id");
	if (is_strict(judgement->snapshot->options))
		note(judgement, false, NULL,
		     "PyIceberg fails on files with columns that the strict schema leaves out");
	judge_fields(judgement, &judgement->snapshot->schema, NULL, true);
}

void ms_iceberg_judge(const struct ms_iceberg *iceberg, const struct ms_manifests *manifests,
		      struct ms_snapshot *next)
{
	struct judgement judgement = { next };
	struct ms_strings *notes = &next->iceberg_notes;

	next->iceberg_readable = true;
	*notes =
		(struct ms_strings){ ms_arena_alloc(&next->arena, MOST_NOTES + 1, sizeof(char *)) };
	if (iceberg->is_parquet)
		judge_parquet(&judgement, iceberg, manifests);
	else
		note(&judgement, true, NULL, "only Parquet tables can be read as Iceberg tables");
	if (judgement.unsaid)
		notes->items[notes->count++] =
			ms_arena_printf(&next->arena, "and %zu more", judgement.unsaid);
	ms_intern_release(&judgement.names);
	ms_arena_release(&judgement.scratch);
}

uint32_t ms_schema_hazards(const struct ms_schema *table, const struct ms_schema *own)
{
	size_t *found = ms_alloc(table->count, sizeof(*found));
	uint32_t hazards = 0;

	ms_schema_match(table, own, found);
	for (size_t i = 0; i < table->count; i++) {
		const struct ms_field *field = &table->fields[i];
		uint32_t origin = found[i] == MS_ABSENT ? 0 : own->fields[found[i]].origin;

		if (origin & MS_FROM_DATA)
			continue;
		if (origin & MS_FROM_DIRECTORY)
			hazards |= field->origin & MS_FROM_DATA ? MS_HAZARD_LOST_LEVEL : 0;
		else if (field->required)
			hazards |= MS_HAZARD_DEFAULT;
	}
	free(found);
	return hazards;
}
