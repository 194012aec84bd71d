/* Writing Thrift's compact protocol. */
#ifndef MS_FORMAT_PARQUET_WRITE_COMPACT_H
#define MS_FORMAT_PARQUET_WRITE_COMPACT_H

#include "base/pack.h"
#include "format/parquet/spec.h"

/* One struct in progress, begun as { out }. Its fields come in order of id, at most 15 apart. */
struct ms_compact {
	struct ms_buf *out;
	int last_id;
};

void ms_compact_bool(struct ms_compact *fields, int id, bool value);
void ms_compact_i32(struct ms_compact *fields, int id, int64_t value);
void ms_compact_i64(struct ms_compact *fields, int id, int64_t value);
void ms_compact_binary(struct ms_compact *fields, int id, struct ms_bytes value);
/* End the result before the next field of the outer struct. */
struct ms_compact ms_compact_struct(struct ms_compact *fields, int id);
/* A struct without fields. */
void ms_compact_empty(struct ms_compact *fields, int id);
/* The caller then appends the items: numbers by ms_pack_long, structs as at the top. */
void ms_compact_list(struct ms_compact *fields, int id, enum ms_thrift_type item, size_t count);
void ms_compact_binary_item(struct ms_buf *out, struct ms_bytes value);
void ms_compact_end(struct ms_compact *fields);

#endif
