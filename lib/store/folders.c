#include "store/folders.h"

#include <errno.h>
#include <sys/stat.h>

static void add_path(struct ms_folders *folders, const char *path, size_t size)
{
	*MS_PUSH(folders->paths, folders->count) = ms_arena_copy(&folders->arena, path, size);
}

static void list_paths(struct ms_folders *folders, const struct ms_store *store)
{
	const char *dir = store->dir;

	for (size_t end = 1; store->elsewhere && dir[end]; end++) {
		if (dir[end] != '/')
			continue;
		add_path(folders, dir, end);
		folders->first_ours += end <= strlen(store->elsewhere);
	}
	add_path(folders, dir, strlen(dir));
	for (enum ms_folder folder = 0; folder < MS_FOLDER_COUNT; folder++) {
		char *path = ms_folder_path(dir, folder);

		add_path(folders, path, strlen(path));
		free(path);
	}
	folders->first_made = folders->count;
}

static char *parent_of(const char *path)
{
	return ms_strdupf("%.*s", MS_MAX((int)(strrchr(path, '/') - path), 1), path);
}

enum ms_status ms_fail_unwritable(struct ms_error *err, int code, const char *path)
{
	ms_error_set_errno(err, code, "%s: cannot write", path);
	if (code == EACCES || code == EROFS || code == EPERM || code == ENAMETOOLONG)
		ms_error_set(err, err->status, "%s; keep the metadata elsewhere with --store DIR",
			     err->message);
	return ms_error_status(err);
}

static enum ms_status check_node(const char *path, const struct ms_stat *stat, struct ms_error *err)
{
	if (stat->node == MS_NODE_DIRECTORY)
		return MS_OK;
	return ms_fail(err, MS_EIO,
		       "%s is %s; remove it, or keep the metadata elsewhere with --store DIR", path,
		       stat->node == MS_NODE_SYMLINK
			       ? "a symbolic link, and a store is never written through one"
			       : "not a directory");
}

enum ms_status ms_folders_check(struct ms_folders *folders, const struct ms_store *store,
				struct ms_error *err)
{
	struct ms_fs *fs = store->root.fs;

	list_paths(folders, store);
	for (size_t i = 0; i < folders->count; i++) {
		struct ms_stat stat;
		int code = fs->stat(fs, folders->paths[i], false, &stat);

		if (code && code != ENOENT)
			return ms_fail_unwritable(err, code, folders->paths[i]);
		if (!code && check_node(folders->paths[i], &stat, err) != MS_OK)
			return ms_error_status(err);
	}
	return MS_OK;
}

enum ms_status ms_folders_check_access(const struct ms_folders *folders, struct ms_fs *fs,
				       struct ms_error *err)
{
	char *parent = parent_of(folders->paths[0]);
	int code = ENOENT;

	for (size_t i = folders->count; code == ENOENT && i > 0; i--)
		code = fs->may_write(fs, folders->paths[i - 1]);
	if (code == ENOENT)
		code = fs->may_write(fs, parent);
	free(parent);
	if (code)
		return ms_fail_unwritable(err, code,
					  folders->paths[folders->count - MS_FOLDER_COUNT - 1]);
	return MS_OK;
}

/* A sticky directory, such as /tmp, is open to all but shared by none. */
static bool is_shared(const struct ms_stat *stat)
{
	return (stat->mode & (S_IWGRP | S_ISVTX)) == S_IWGRP;
}

/* A group that may write the parent gets the child too, whatever the umask. Where that is
 * refused, the store still works for its owner. */
static void share_like_parent(struct ms_fs *fs, const char *path)
{
	char *parent = parent_of(path);
	struct ms_stat stat;

	if (fs->stat(fs, parent, true, &stat) == 0 && is_shared(&stat))
		fs->share(fs, path, stat.group);
	free(parent);
}

static enum ms_status make_one(struct ms_folders *folders, struct ms_fs *fs, size_t index,
			       bool is_new, struct ms_stat *stat, struct ms_error *err)
{
	const char *path = folders->paths[index];
	int code = fs->stat(fs, path, false, stat);

	if (code == ENOENT) {
		if (!(code = fs->mkdir(fs, path)))
			folders->first_made = MS_MIN(folders->first_made, index);
		is_new = true;
	} else {
		is_new &= index + 1 + MS_FOLDER_COUNT >= folders->count;
	}
	if (is_new && (!code || code == EEXIST)) {
		share_like_parent(fs, path);
		code = fs->stat(fs, path, false, stat);
	}
	return code ? ms_fail_unwritable(err, code, path) : check_node(path, stat, err);
}

enum ms_status ms_folders_make(struct ms_folders *folders, const struct ms_store *store,
			       bool is_new, struct ms_error *err)
{
	for (size_t i = 0; i < folders->count; i++) {
		struct ms_stat stat;

		if (make_one(folders, store->root.fs, i, is_new, &stat, err) != MS_OK)
			return ms_error_status(err);
		folders->shared = is_shared(&stat);
		folders->group = stat.group;
	}
	return MS_OK;
}

int ms_folders_sync(const struct ms_folders *folders, struct ms_fs *fs)
{
	int code = 0;

	/* The two folders have one parent. */
	for (size_t i = MS_MIN(folders->first_ours, folders->first_made);
	     !code && i + 1 < folders->count; i++) {
		char *parent = parent_of(folders->paths[i]);

		code = fs->sync_dir(fs, parent);
		free(parent);
	}
	return code;
}

void ms_folders_remove(const struct ms_folders *folders, struct ms_fs *fs, size_t first)
{
	for (size_t i = folders->count; i > first; i--)
		fs->rmdir(fs, folders->paths[i - 1]);
}

void ms_folders_release(struct ms_folders *folders)
{
	free(folders->paths);
	ms_arena_release(&folders->arena);
}
