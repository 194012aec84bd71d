#include "format/parquet/thrift.h"

#include "base/limits.h"

#define LONG_LIST 15

/* At the end of the input this gives STOP. */
static inline uint8_t take_byte(struct ms_cursor *in)
{
	if (in->left == 0) {
		in->damaged = true;
		return 0;
	}
	in->left--;
	return *in->at++;
}

/* Of things that take a byte or more each. */
static size_t take_count(struct ms_cursor *in)
{
	uint64_t count = ms_unpack_varint(in);

	if (count <= in->left)
		return count;
	ms_cursor_spoil(in);
	return 0;
}

/* Outside a field's header, a boolean is a byte of its own. */
static enum ms_thrift_type item_type_of(unsigned nibble)
{
	return nibble == MS_THRIFT_TRUE || nibble == MS_THRIFT_FALSE ? MS_THRIFT_BYTE : nibble;
}

static struct ms_thrift take_list_header(struct ms_cursor *in)
{
	uint8_t byte = take_byte(in);
	size_t count = byte >> 4 == LONG_LIST ? take_count(in) : byte >> 4;

	return (struct ms_thrift){ .in = in, .left = count, .item_type = item_type_of(byte & 15) };
}

static inline bool take_field_header(struct ms_thrift *walk)
{
	uint8_t byte = take_byte(walk->in);

	walk->type = byte & 15;
	if (walk->type == MS_THRIFT_STOP)
		return false;
	walk->id = (uint16_t)(byte >> 4 ? walk->id + (byte >> 4) : ms_unpack_long(walk->in));
	return true;
}

static void skip_container(struct ms_cursor *in, enum ms_thrift_type type, int depth);

static inline void skip(struct ms_cursor *in, enum ms_thrift_type type, int depth)
{
	switch (type) {
	case MS_THRIFT_TRUE:
	case MS_THRIFT_FALSE:
		break;
	case MS_THRIFT_BYTE:
		take_byte(in);
		break;
	case MS_THRIFT_I16:
	case MS_THRIFT_I32:
	case MS_THRIFT_I64:
		while (take_byte(in) & 0x80)
			continue;
		break;
	case MS_THRIFT_DOUBLE:
	case MS_THRIFT_UUID:
		ms_unpack_raw(in, type == MS_THRIFT_UUID ? 16 : 8);
		break;
	case MS_THRIFT_BINARY:
		ms_unpack_raw(in, take_count(in));
		break;
	default:
		skip_container(in, type, depth + 1);
	}
}

static void skip_map(struct ms_cursor *in, int depth)
{
	size_t count = take_count(in);
	uint8_t types = count ? take_byte(in) : 0;

	for (; count > 0 && !in->damaged; count--) {
		skip(in, item_type_of(types >> 4), depth);
		skip(in, item_type_of(types & 15), depth);
	}
}

static void skip_container(struct ms_cursor *in, enum ms_thrift_type type, int depth)
{
	if (depth > MS_MAX_DEPTH || type < MS_THRIFT_LIST || type > MS_THRIFT_STRUCT) {
		ms_cursor_spoil(in);
	} else if (type == MS_THRIFT_STRUCT) {
		for (struct ms_thrift walk = ms_thrift_struct_at(in); take_field_header(&walk);)
			skip(in, walk.type, depth);
	} else if (type == MS_THRIFT_MAP) {
		skip_map(in, depth);
	} else {
		for (struct ms_thrift list = take_list_header(in); list.left && !in->damaged;
		     list.left--)
			skip(in, list.item_type, depth);
	}
}

static inline void skip_untaken(struct ms_thrift *walk)
{
	if (walk->type != MS_THRIFT_STOP)
		skip(walk->in, walk->type, 0);
	walk->type = MS_THRIFT_STOP;
}

bool ms_thrift_next_field(struct ms_thrift *walk)
{
	skip_untaken(walk);
	if (walk->left && !take_field_header(walk))
		walk->left = 0;
	return walk->left != 0;
}

bool ms_thrift_next_item(struct ms_thrift *walk)
{
	skip_untaken(walk);
	if (walk->left && walk->item_type == MS_THRIFT_STOP)
		ms_cursor_spoil(walk->in);
	if (walk->left == 0 || walk->in->damaged)
		return false;
	walk->left--;
	walk->type = walk->item_type;
	return true;
}

static bool take(struct ms_thrift *walk, enum ms_thrift_type type)
{
	if (walk->type != type)
		return false;
	walk->type = MS_THRIFT_STOP;
	return true;
}

int64_t ms_thrift_integer(struct ms_thrift *walk)
{
	if (take(walk, MS_THRIFT_I32) || take(walk, MS_THRIFT_I64) || take(walk, MS_THRIFT_I16))
		return ms_unpack_long(walk->in);
	return take(walk, MS_THRIFT_BYTE) ? take_byte(walk->in) : -1;
}

int ms_thrift_boolean(struct ms_thrift *walk)
{
	if (take(walk, MS_THRIFT_TRUE))
		return 1;
	return take(walk, MS_THRIFT_FALSE) ? 0 : -1;
}

struct ms_bytes ms_thrift_binary(struct ms_thrift *walk)
{
	if (!take(walk, MS_THRIFT_BINARY))
		return (struct ms_bytes){ 0 };
	return ms_unpack_raw(walk->in, take_count(walk->in));
}

struct ms_thrift ms_thrift_struct(struct ms_thrift *walk)
{
	return (struct ms_thrift){ .in = walk->in, .left = take(walk, MS_THRIFT_STRUCT) };
}

struct ms_thrift ms_thrift_list(struct ms_thrift *walk)
{
	if (!take(walk, MS_THRIFT_LIST))
		return (struct ms_thrift){ .in = walk->in };
	return take_list_header(walk->in);
}

int ms_thrift_choice(struct ms_thrift *walk)
{
	struct ms_thrift members = ms_thrift_struct(walk);

	while (ms_thrift_next_field(&members))
		continue;
	return members.id;
}

struct ms_bytes ms_thrift_defer(struct ms_thrift *walk)
{
	const uint8_t *start = walk->in->at;

	if (walk->type == MS_THRIFT_STRUCT)
		skip_untaken(walk);
	return ms_bytes_at(start, (size_t)(walk->in->at - start));
}
