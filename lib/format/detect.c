#include "format/detect.h"

#include <strings.h>

#include "format/log/config.h"
#include "format/text/compressed.h"

static const struct ms_format *find(const char *word, size_t length)
{
	static const struct {
		const char *word;
		const struct ms_format *format;
	} words[] = {
		{ "parquet", &ms_format_parquet }, { "csv", &ms_format_csv },
		{ "csvh", &ms_format_csv },	   { "tsv", &ms_format_csv },
		{ "psv", &ms_format_csv },	   { "tbl", &ms_format_csv },
		{ "json", &ms_format_json },	   { "jsonl", &ms_format_json },
		{ "ndjson", &ms_format_json },	   { "avro", &ms_format_avro },
		{ "log", &ms_format_log },
	};

	for (size_t i = 0; i < MS_COUNT(words); i++)
		if (strlen(words[i].word) == length &&
		    strncasecmp(word, words[i].word, length) == 0)
			return words[i].format;
	return NULL;
}

const struct ms_format *ms_format_named(const char *name)
{
	return find(name, strlen(name));
}

const struct ms_format *ms_format_by_name(const struct ms_format_options *options, const char *name)
{
	size_t stem = ms_text_strip_codec(name);
	const char *dot = memrchr(name, '.', stem), *own;
	size_t length = dot ? stem - (size_t)(dot + 1 - name) : 0;
	const struct ms_format *format = dot ? find(dot + 1, length) : NULL;

	if (options->format)
		return ms_format_named(options->format);
	if (!ms_log_options_given(options))
		return format;
	/* Rotated logs have all manner of names, so only a config that names its extension leaves
	 * the known ones to their formats. */
	own = ms_log_extension(options);
	if (own && format && (strlen(own) != length || strncasecmp(own, dot + 1, length) != 0))
		return format;
	return &ms_format_log;
}

enum ms_status ms_format_detect(const struct ms_data_file *file, const struct ms_format **out,
				struct ms_error *err)
{
	const struct ms_format_options *options = file->options;
	char magic[4] = { 0 };

	if ((*out = ms_format_by_name(options, file->name)))
		return MS_OK;
	if (file->input.stat.size >= sizeof(magic) &&
	    ms_input_read(&file->input, magic, sizeof(magic), 0, err) != MS_OK)
		return ms_error_status(err);
	if (memcmp(magic, "PAR1", 4) == 0 || memcmp(magic, "PARE", 4) == 0)
		*out = &ms_format_parquet;
	else if (memcmp(magic, "Obj\1", 4) == 0)
		*out = &ms_format_avro;
	else if (options->delimiter || options->header != MS_HEADER_DEFAULT)
		*out = &ms_format_csv;
	else
		return ms_fail(err, MS_EUNSUPPORTED,
			       "%s, and its name shows no format; give --format (for a log, "
			       "--regex or --log-preset), or leave it out with --exclude",
			       file->input.stat.size ? "not Parquet or Avro" : "empty");
	return MS_OK;
}
