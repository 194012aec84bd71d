/* The flags that say how files are chosen and read, for every tool that reads data. */
#ifndef TOOLS_COMMON_FORMAT_FLAGS_H
#define TOOLS_COMMON_FORMAT_FLAGS_H

#include "common/cli.h"

/* All but --format itself, which ms-ctas spells --input-format. */
extern const struct cli_option format_flags[];

#define FORMAT_FLAG(name) \
	{ \
		name, "NAME", "parquet, csv, tsv, psv, json, avro or log (default: by file name)", \
			CLI_TEXT, .key = "format" \
	}

#endif
