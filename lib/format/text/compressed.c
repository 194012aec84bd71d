#include "format/text/compressed.h"

#define ZLIB_CONST
#include <bzlib.h>
#include <lzma.h>
#include <strings.h>
#include <zlib.h>
#include <zstd.h>

#define INPUT_BYTES ((size_t)64 << 10)
/* The largest presets need a quarter of this; a header may claim any amount. */
#define XZ_MEMORY ((uint64_t)256 << 20)

enum step { STEP_MORE, STEP_MEMBER_ENDED, STEP_DAMAGED };

struct codec {
	const char *extension, *name;
	/* All NULL for a codec that is refused. start fails only for lack of memory. */
	bool (*start)(struct ms_compressed *in);
	enum step (*step)(struct ms_compressed *in);
	void (*stop)(struct ms_compressed *in);
};

struct ms_compressed {
	const struct ms_input *input;
	const struct codec *codec;
	uint64_t offset; /* of the next read */
	bool in_member;
	struct ms_buf buf;
	size_t used; /* of buf */
	uint8_t *out;
	size_t room;
	union {
		z_stream zlib;
		bz_stream bzip2;
		lzma_stream xz;
		ZSTD_DCtx *zstd;
	};
};

static size_t unused(const struct ms_compressed *in)
{
	return in->buf.size - in->used;
}

static void advance(struct ms_compressed *in, size_t input_left, size_t room_left)
{
	in->used = in->buf.size - input_left;
	in->out += in->room - room_left;
	in->room = room_left;
}

static bool gzip_start(struct ms_compressed *in)
{
	in->zlib = (z_stream){ 0 };
	return inflateInit2(&in->zlib, MAX_WBITS + 32) == Z_OK;
}

/* Hadoop's .deflate files have a zlib header; others are raw. */
static bool deflate_start(struct ms_compressed *in)
{
	const uint8_t *head = in->buf.data + in->used;
	bool wrapped = unused(in) < 2 ||
		       ((head[0] & 0x8f) == Z_DEFLATED && (head[0] * 256 + head[1]) % 31 == 0);

	in->zlib = (z_stream){ 0 };
	return inflateInit2(&in->zlib, wrapped ? MAX_WBITS : -MAX_WBITS) == Z_OK;
}

static enum step zlib_step(struct ms_compressed *in)
{
	z_stream *z = &in->zlib;
	int code;

	z->next_in = in->buf.data + in->used;
	z->avail_in = (uInt)unused(in);
	z->next_out = in->out;
	z->avail_out = (uInt)in->room;
	code = inflate(z, Z_NO_FLUSH);
	advance(in, z->avail_in, z->avail_out);
	if (code == Z_STREAM_END)
		return STEP_MEMBER_ENDED;
	return code == Z_OK || code == Z_BUF_ERROR ? STEP_MORE : STEP_DAMAGED;
}

static void zlib_stop(struct ms_compressed *in)
{
	inflateEnd(&in->zlib);
}

static bool bzip2_start(struct ms_compressed *in)
{
	in->bzip2 = (bz_stream){ 0 };
	return BZ2_bzDecompressInit(&in->bzip2, 0, 0) == BZ_OK;
}

static enum step bzip2_step(struct ms_compressed *in)
{
	bz_stream *bz = &in->bzip2;
	int code;

	bz->next_in = (char *)in->buf.data + in->used;
	bz->avail_in = (unsigned)unused(in);
	bz->next_out = (char *)in->out;
	bz->avail_out = (unsigned)in->room;
	code = BZ2_bzDecompress(bz);
	advance(in, bz->avail_in, bz->avail_out);
	if (code == BZ_STREAM_END)
		return STEP_MEMBER_ENDED;
	return code == BZ_OK ? STEP_MORE : STEP_DAMAGED;
}

static void bzip2_stop(struct ms_compressed *in)
{
	BZ2_bzDecompressEnd(&in->bzip2);
}

static bool xz_start(struct ms_compressed *in)
{
	in->xz = (lzma_stream)LZMA_STREAM_INIT;
	return lzma_stream_decoder(&in->xz, XZ_MEMORY, 0) == LZMA_OK;
}

static enum step xz_step(struct ms_compressed *in)
{
	lzma_stream *xz = &in->xz;
	lzma_ret code;

	xz->next_in = in->buf.data + in->used;
	xz->avail_in = unused(in);
	xz->next_out = in->out;
	xz->avail_out = in->room;
	code = lzma_code(xz, LZMA_RUN);
	advance(in, xz->avail_in, xz->avail_out);
	if (code == LZMA_STREAM_END)
		return STEP_MEMBER_ENDED;
	return code == LZMA_OK || code == LZMA_BUF_ERROR ? STEP_MORE : STEP_DAMAGED;
}

static void xz_stop(struct ms_compressed *in)
{
	lzma_end(&in->xz);
}

static bool zstd_start(struct ms_compressed *in)
{
	in->zstd = ZSTD_createDCtx();
	return in->zstd != NULL;
}

static enum step zstd_step(struct ms_compressed *in)
{
	ZSTD_inBuffer from = { in->buf.data, in->buf.size, in->used };
	ZSTD_outBuffer to = { in->out, in->room, 0 };
	size_t code = ZSTD_decompressStream(in->zstd, &to, &from);

	advance(in, from.size - from.pos, to.size - to.pos);
	if (code == 0)
		return STEP_MEMBER_ENDED;
	return ZSTD_isError(code) ? STEP_DAMAGED : STEP_MORE;
}

static void zstd_stop(struct ms_compressed *in)
{
	ZSTD_freeDCtx(in->zstd);
}

static const struct codec codecs[] = {
	{ ".gz", "gzip", gzip_start, zlib_step, zlib_stop },
	{ ".gzip", "gzip", gzip_start, zlib_step, zlib_stop },
	{ ".deflate", "deflate", deflate_start, zlib_step, zlib_stop },
	{ ".zst", "zstd", zstd_start, zstd_step, zstd_stop },
	{ ".zstd", "zstd", zstd_start, zstd_step, zstd_stop },
	{ ".bz2", "bzip2", bzip2_start, bzip2_step, bzip2_stop },
	{ ".xz", "xz", xz_start, xz_step, xz_stop },
	{ ".7z", "7z" },
	{ ".br", "brotli" },
	{ ".lz", "lzip" },
	{ ".lz4", "lz4" },
	{ ".lzma", "lzma" },
	{ ".lzo", "lzo" },
	{ ".lzo_deflate", "lzo" },
	{ ".snappy", "snappy" },
	{ ".sz", "snappy" },
	{ ".z", "Unix compress" },
	{ ".zip", "zip" },
};

static const struct codec *codec_of(const char *name)
{
	const char *extension = strrchr(name, '.');

	for (size_t i = 0; extension && i < MS_COUNT(codecs); i++)
		if (strcasecmp(extension, codecs[i].extension) == 0)
			return &codecs[i];
	return NULL;
}

size_t ms_text_strip_codec(const char *name)
{
	const struct codec *codec = codec_of(name);

	return strlen(name) - (codec ? strlen(codec->extension) : 0);
}

enum ms_status ms_compressed_open(struct ms_compressed **out, const struct ms_input *input,
				  const char *name, struct ms_error *err)
{
	struct ms_compressed *in = *out = ms_alloc(1, sizeof(*in));

	in->input = input;
	in->codec = codec_of(name);
	if (!in->codec->start)
		return ms_fail(err, MS_EUNSUPPORTED,
			       "%s compression is not supported; "
			       "use .gz, .deflate, .zst, .bz2 or .xz",
			       in->codec->name);
	return MS_OK;
}

static enum ms_status read_more(struct ms_compressed *in, struct ms_error *err)
{
	size_t size = MS_MIN(INPUT_BYTES, in->input->stat.size - in->offset);
	enum ms_status status;

	in->buf.size = in->used = 0;
	status = ms_input_read(in->input, ms_buf_reserve(&in->buf, size), size, in->offset, err);
	in->buf.size = size;
	in->offset += size;
	return status;
}

static void start_member(struct ms_compressed *in)
{
	/* Zeros may follow a member, as padding. */
	while (in->offset > unused(in) && unused(in) && !in->buf.data[in->used])
		in->used++;
	if (!unused(in))
		return;
	if (!in->codec->start(in))
		ms_out_of_memory();
	in->in_member = true;
}

static enum ms_status decode(struct ms_compressed *in, struct ms_error *err)
{
	size_t used = in->used, room = in->room;
	enum step step = in->codec->step(in);

	if (step == STEP_DAMAGED)
		return ms_fail(err, MS_ECORRUPT, "the %s data is damaged, or is not %s",
			       in->codec->name, in->codec->name);
	if (step == STEP_MEMBER_ENDED) {
		in->codec->stop(in);
		in->in_member = false;
	} else if (in->used == used && in->room == room) {
		return ms_fail(err, MS_ECORRUPT, "the %s data is cut short", in->codec->name);
	}
	return MS_OK;
}

enum ms_status ms_compressed_read(struct ms_compressed *in, uint8_t *data, size_t size, size_t *got,
				  struct ms_error *err)
{
	enum ms_status status = MS_OK;

	in->out = data;
	in->room = size;
	while (in->room && status == MS_OK) {
		if (!unused(in) && in->offset < in->input->stat.size)
			status = read_more(in, err);
		else if (in->in_member)
			status = decode(in, err);
		else if (unused(in))
			start_member(in);
		else
			break;
	}
	*got = size - in->room;
	return status;
}

void ms_compressed_close(struct ms_compressed *in)
{
	if (!in)
		return;
	if (in->in_member)
		in->codec->stop(in);
	ms_buf_release(&in->buf);
	free(in);
}
