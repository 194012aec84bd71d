#include "support.h"

#include "base/text.h"
#include "format/text/utf8.h"

Test(utf8, every_pair_of_bytes_is_judged_as_the_portable_path_judges_it)
{
	static const char *const tails[] = { "aaa",
					     "\x80"
					     "aa",
					     "\x80\xbf"
					     "a",
					     "\x80\x80\x80" };
	static const char *const fillings[] = { "aaaaaaaaaaaa", "a€é😀é" };
	uint64_t seed = 1;
	uint8_t text[204];

	for (size_t round = 0; round < (size_t)8 << 16; round++) {
		size_t at = test_random(&seed) % (sizeof(text) - 5);
		struct ms_bytes bytes = ms_bytes_at(text, sizeof(text));

		for (size_t i = 0; i < sizeof(text); i += 12)
			memcpy(text + i, fillings[round >> 18], 12);
		text[at] = (uint8_t)round;
		text[at + 1] = (uint8_t)(round >> 8);
		memcpy(text + at + 2, tails[round >> 16 & 3], 3);
		if (ms_utf8_check(bytes) != ms_utf8_valid_prefix(bytes))
			cr_assert_fail("round %zu", round);
	}
}
