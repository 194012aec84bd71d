#include "base/cpu.h"

#include <stdatomic.h>
#include <stdlib.h>

enum choice { UNDECIDED, PORTABLE, AVX2 };

static _Atomic enum choice choice;

void ms_cpu_allow_avx2(bool allow)
{
#if MS_HAVE_AVX2
	allow = allow && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
		__builtin_cpu_supports("pclmul");
#else
	allow = false;
#endif
	choice = allow ? AVX2 : PORTABLE;
}

bool ms_cpu_has_avx2(void)
{
	if (choice == UNDECIDED)
		ms_cpu_allow_avx2(!getenv("MS_NO_SIMD"));
	return choice == AVX2;
}
