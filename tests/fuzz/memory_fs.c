#include <errno.h>

#include "fuzz.h"

static int memory_open(struct ms_fs *fs, const char *path, int *fd, struct ms_stat *stat)
{
	const struct memory_fs *memory = (struct memory_fs *)fs;

	for (size_t i = 0; i < memory->count; i++) {
		if (strcmp(path, memory->files[i].path) == 0) {
			*fd = (int)i;
			*stat = (struct ms_stat){ MS_NODE_FILE,
						  .size = memory->files[i].content.size };
			return 0;
		}
	}
	return ENOENT;
}

static int memory_read(struct ms_fs *fs, int fd, void *data, size_t size, uint64_t offset,
		       size_t *got)
{
	struct ms_bytes content = ((struct memory_fs *)fs)->files[fd].content;

	*got = offset < content.size ? MS_MIN(size, content.size - offset) : 0;
	if (*got)
		memcpy(data, content.data + offset, *got);
	return 0;
}

static int memory_close(struct ms_fs *fs, int fd)
{
	return (size_t)fd < ((struct memory_fs *)fs)->count ? 0 : EBADF;
}

void memory_fs_init(struct memory_fs *memory)
{
	*memory = (struct memory_fs){
		{ .open = memory_open, .read = memory_read, .close = memory_close },
	};
}

void memory_fs_add(struct memory_fs *memory, const char *path, struct ms_bytes content)
{
	fuzz_assert(memory->count < MS_COUNT(memory->files));
	memory->files[memory->count].path = path;
	memory->files[memory->count++].content = content;
}
