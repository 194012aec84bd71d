/* Usage: fuzz --target=NAME [libFuzzer's options] CORPUS */
#include "fuzz.h"

#define FLAG "--target="

int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static fuzz_fn *target;

/* libFuzzer ignores what starts with two dashes. */
int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
	const char *name = "";

	for (int i = 1; i < *argc; i++)
		if (strncmp((*argv)[i], FLAG, strlen(FLAG)) == 0)
			name = (*argv)[i] + strlen(FLAG);
	target = fuzz_find(name);
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	fuzz_run(target, ms_bytes_at(data, size));
	return 0;
}
