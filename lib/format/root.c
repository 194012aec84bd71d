#include "format/root.h"

#include <string.h>

enum ms_status ms_root_resolve(struct ms_arena *arena, struct ms_fs *fs, const char *spelled,
			       struct ms_root *out, struct ms_error *err)
{
	struct ms_stat stat;
	const char *slash;
	char *resolved;
	int code = fs->resolve(fs, spelled, &resolved);

	if (code)
		return ms_fail_errno(err, code, "%s", spelled);
	*out = (struct ms_root){ fs, ms_arena_strdup(arena, spelled),
				 ms_arena_strdup(arena, resolved) };
	free(resolved);
	if ((code = fs->stat(fs, out->path, true, &stat)))
		return ms_fail_errno(err, code, "%s", spelled);
	out->dir = out->path;
	if (stat.node == MS_NODE_DIRECTORY)
		return MS_OK;
	if (stat.node != MS_NODE_FILE)
		return ms_fail(err, MS_EIO, "%s: neither a directory nor a regular file", spelled);
	slash = strrchr(out->path, '/');
	out->bare = slash + 1;
	out->dir = ms_arena_copy(arena, out->path, MS_MAX((size_t)(slash - out->path), 1));
	return MS_OK;
}

static char *join(const char *dir, const char *relative)
{
	size_t length = strlen(dir);

	if (!*relative)
		return ms_strdup(dir);
	while (length && dir[length - 1] == '/')
		length--;
	return ms_strdupf("%.*s/%s", (int)length, dir, relative);
}

char *ms_root_locate(const struct ms_root *root, const char *relative)
{
	return join(root->dir, relative);
}

char *ms_root_spell(const struct ms_root *root, const char *relative)
{
	return root->bare ? ms_strdup(root->spelled) : join(root->spelled, relative);
}
