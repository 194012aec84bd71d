#include "stats/murmur.h"

#include <math.h>

#include "stats/words.h"

#define INLINE static inline __attribute__((always_inline))
#define C1 0x87c37b91114253d5
#define C2 0x4cf5ad432745937f

INLINE uint64_t rotate(uint64_t word, unsigned bits)
{
	return word << bits | word >> (64 - bits);
}

INLINE uint64_t mix_first(uint64_t word)
{
	return rotate(word * C1, 31) * C2;
}

INLINE uint64_t mix_second(uint64_t word)
{
	return rotate(word * C2, 33) * C1;
}

INLINE uint64_t avalanche(uint64_t word)
{
	word = (word ^ word >> 33) * 0xff51afd7ed558ccd;
	word = (word ^ word >> 33) * 0xc4ceb9fe1a85ec53;
	return word ^ word >> 33;
}

/* Takes in the last bytes, fewer than 16, padded with zeros. */
INLINE uint64_t finish(uint64_t h1, uint64_t h2, uint64_t first, uint64_t second, size_t size)
{
	h1 ^= mix_first(first) ^ size;
	h2 ^= mix_second(second) ^ size;
	h1 += h2;
	return avalanche(h1) + avalanche(h1 + h2);
}

INLINE uint64_t murmur(struct ms_bytes bytes, uint64_t seed)
{
	uint64_t h1 = seed, h2 = seed, last, two_words;
	size_t whole = bytes.size & ~(size_t)15;

	if (bytes.size < 8)
		return finish(h1, h2, ms_load_short(bytes.data, bytes.size), 0, bytes.size);
	for (const uint8_t *at = bytes.data; at < bytes.data + whole; at += 16) {
		h1 = (rotate(h1 ^ mix_first(ms_load64(at)), 27) + h2) * 5 + 0x52dce729;
		h2 = (rotate(h2 ^ mix_second(ms_load64(at + 8)), 31) + h1) * 5 + 0x38495ab5;
	}
	/* The bytes after the last whole word, shifted down from the final eight. */
	last = ms_load64(bytes.data + bytes.size - 8) >> 8 >> (56 - 8 * (bytes.size & 7));
	two_words = 0 - (uint64_t)(bytes.size >> 3 & 1);
	return finish(h1, h2,
		      (ms_load64(bytes.data + (whole & two_words)) & two_words) |
			      (last & ~two_words),
		      last & two_words, bytes.size);
}

uint64_t ms_murmur(struct ms_bytes bytes, uint64_t seed)
{
	return murmur(bytes, seed);
}

INLINE int64_t hash_word(uint64_t word, size_t size)
{
	return (int64_t)(finish(MS_THETA_SEED, MS_THETA_SEED, word, 0, size) >> 1);
}

static int64_t hash_bytes(const void *data, size_t size)
{
	return (int64_t)(ms_murmur(ms_bytes_at(data, size), MS_THETA_SEED) >> 1);
}

/* The bytes that two's complement needs. */
INLINE size_t signed_size(int64_t value)
{
	return (size_t)(71 - __builtin_clrsbll(value)) / 8;
}

/* Big-endian, in as few bytes as hold it. */
INLINE int64_t hash_decimal(int64_t value)
{
	size_t size = signed_size(value);

	return hash_word(__builtin_bswap64((uint64_t)value) >> (64 - 8 * size), size);
}

static int64_t hash_wide_decimal(ms_int128 value)
{
	uint64_t words[] = { __builtin_bswap64((uint64_t)(value >> 64)),
			     __builtin_bswap64((uint64_t)value) };
	size_t size;

	if (value == (int64_t)value)
		return hash_decimal((int64_t)value);
	size = 8 +
	       (value >> 64 == 0 || value >> 64 == -1 ? 1 : signed_size((int64_t)(value >> 64)));
	return hash_bytes((uint8_t *)words + sizeof(words) - size, size);
}

/* Microseconds, where they hold the time exactly. Iceberg has no form for the rest. */
static int64_t hash_time(ms_int128 units, unsigned scale)
{
	int64_t micros;

	if (scale == 3 && !__builtin_mul_overflow((int64_t)units, 1000, &micros))
		return hash_word((uint64_t)micros, 8);
	if (scale == 9) {
		micros = units == (int64_t)units ? (int64_t)units / 1000 : (int64_t)(units / 1000);
		if ((ms_int128)micros * 1000 == units)
			return hash_word((uint64_t)micros, 8);
	}
	return hash_bytes(&units, sizeof(units));
}

/* Adding zero turns -0.0 into 0.0. */
INLINE int64_t hash_double(double value)
{
	value += 0.0;
	return hash_word(isnan(value) ? 0x7ff8000000000000 : ms_load64(&value), 8);
}

INLINE int64_t hash_float(double value)
{
	float narrow = (float)value + 0.0F;

	return hash_word(isnan(value) ? 0x7fc00000 : ms_load32(&narrow), 4);
}

#define HASH_EACH(expression) \
	for (size_t i = 0; i < count; i++) \
	hashes[i] = (expression)

void ms_murmur_values(const struct ms_type *type, const void *values, size_t count, int64_t *hashes)
{
	enum ms_storage storage = ms_type_storage(type);
	enum ms_kind kind = type->kind;
	const int64_t *int64s = values;
	const ms_int128 *int128s = values;
	const double *doubles = values;
	const struct ms_bytes *bytes = values;

	if (storage == MS_STORAGE_BYTES)
		HASH_EACH((int64_t)(murmur(bytes[i], MS_THETA_SEED) >> 1));
	else if (kind == MS_DOUBLE)
		HASH_EACH(hash_double(doubles[i]));
	else if (kind == MS_FLOAT)
		HASH_EACH(hash_float(doubles[i]));
	else if (storage == MS_STORAGE_INT128)
		HASH_EACH(kind == MS_DECIMAL ? hash_wide_decimal(int128s[i])
					     : hash_time(int128s[i], type->scale));
	else if (kind == MS_DECIMAL)
		HASH_EACH(hash_decimal(int64s[i]));
	else if (kind == MS_BOOLEAN)
		HASH_EACH(hash_word((uint8_t)int64s[i], 1));
	else if (kind == MS_INTEGER || kind == MS_DATE)
		HASH_EACH(hash_word((uint32_t)int64s[i], 4));
	else if (kind == MS_BIGINT || type->scale == 6)
		HASH_EACH(hash_word((uint64_t)int64s[i], 8));
	else
		HASH_EACH(hash_time(int64s[i], type->scale));
}
