#include "support.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

struct ms_error test_error;
struct ms_arena test_arena;

static char *scratch;

const char *scratch_path(const char *relative)
{
	if (!scratch) {
		const char *parent = getenv("TMPDIR");

		scratch =
			ms_arena_printf(&test_arena, "%s/ms-test-XXXXXX", parent ? parent : "/tmp");
		cr_assert_not_null(mkdtemp(scratch));
	}
	return *relative ? ms_arena_printf(&test_arena, "%s/%s", scratch, relative) : scratch;
}

const char *scratch_write(const char *relative, struct ms_bytes content)
{
	char *path = ms_arena_strdup(&test_arena, scratch_path(relative));
	FILE *file;

	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(path, 0777);
		*slash = '/';
	}
	file = fopen(path, "wb");
	cr_assert_not_null(file, "%s", path);
	if (content.size)
		cr_assert_eq(fwrite(content.data, 1, content.size, file), content.size);
	cr_assert_eq(fclose(file), 0);
	return path;
}

static int remove_entry(const char *path, const struct stat *stat, int kind, struct FTW *walk)
{
	(void)stat, (void)kind, (void)walk;
	return remove(path);
}

void tree_remove(const char *path)
{
	nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void scratch_remove(void)
{
	if (scratch)
		tree_remove(scratch);
	scratch = NULL;
	ms_arena_release(&test_arena);
}

uint64_t test_random(uint64_t *state)
{
	uint64_t z = *state += 0x9e3779b97f4a7c15;

	z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
	z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
	return z ^ (z >> 31);
}
