#include "store/purge.h"

#include <errno.h>

#include "store/sweep.h"

struct contents {
	struct ms_stored_name *names;
	size_t count;
	struct ms_arena arena;
};

static void collect(void *context, const struct ms_stored_name *name)
{
	struct contents *contents = context;

	*MS_PUSH(contents->names, contents->count) =
		(struct ms_stored_name){ ms_arena_strdup(&contents->arena, name->text), name->kind,
					 name->version };
}

/* Returns 0 or an errno value. */
static int list_contents(const struct ms_store *store, struct contents *contents)
{
	for (enum ms_folder folder = 0; folder < MS_FOLDER_COUNT; folder++) {
		int code = ms_folder_list(store, folder, collect, contents);

		if (code && code != ENOENT)
			return code;
	}
	return 0;
}

static void release_contents(struct contents *contents)
{
	free(contents->names);
	ms_arena_release(&contents->arena);
}

enum ms_status ms_store_has_remains(const struct ms_store *store, const struct ms_head *head,
				    bool *out, struct ms_error *err)
{
	struct ms_numbers versions =
		ms_versions_to_expire(store, head, &(struct ms_snapshot_info){ head->version }, 1);
	struct contents contents = { 0 };
	int code = list_contents(store, &contents);

	*out = versions.count;
	/* Higher numbers may be those of a writer at work. */
	for (size_t i = 0; i < contents.count; i++)
		*out |= contents.names[i].kind != MS_STORED_VERSION &&
			contents.names[i].version <= head->version;
	release_contents(&contents);
	free(versions.items);
	return code ? ms_fail_errno(err, code, "%s: cannot list", store->dir) : MS_OK;
}

/* The newest version goes last, so that what a crash leaves is still a dropped table. */
static int unlink_contents(const struct ms_store *store, const struct contents *contents)
{
	const struct ms_stored_name *newest = NULL;
	int code = ms_stored_unlink(store, MS_STORED_VERSION, MS_HINT_NAME);

	for (size_t i = 0; i < contents->count; i++) {
		const struct ms_stored_name *name = &contents->names[i];

		if (name->kind == MS_STORED_VERSION && (!newest || name->version > newest->version))
			newest = name;
	}
	for (size_t i = 0; !code && i < contents->count; i++)
		if (&contents->names[i] != newest)
			code = ms_stored_unlink(store, contents->names[i].kind,
						contents->names[i].text);
	if (code || !newest || (code = ms_folder_sync(store, MS_FOLDER_METADATA)))
		return code;
	return ms_stored_unlink(store, newest->kind, newest->text);
}

static enum ms_status remove_folders(const struct ms_folders *folders, struct ms_fs *fs,
				     bool *removed, struct ms_error *err)
{
	for (size_t i = folders->count; i >= folders->count - MS_FOLDER_COUNT; i--) {
		const char *path = folders->paths[i - 1];
		int code = fs->rmdir(fs, path);

		if (code == ENOTEMPTY || code == EEXIST)
			return ms_fail(err, MS_EIO,
				       "%s stays, since it holds files that are not " PACKAGE_NAME
				       "'s",
				       path);
		if (code && code != ENOENT)
			return ms_fail_errno(err, code, "%s: cannot remove", path);
		*removed = !code;
	}
	/* Below --store, the directories that led only to this table. */
	if (*removed)
		ms_folders_remove(folders, fs, folders->first_ours);
	return MS_OK;
}

enum ms_status ms_store_purge(const struct ms_store *store, bool *removed, struct ms_error *err)
{
	struct ms_folders folders = { 0 };
	struct contents contents = { 0 };
	enum ms_status status = ms_folders_check(&folders, store, err);
	int code;

	*removed = false;
	if (status == MS_OK && ((code = list_contents(store, &contents)) ||
				(code = unlink_contents(store, &contents))))
		status = ms_fail_errno(err, code, "%s: cannot remove", store->dir);
	if (status == MS_OK)
		status = remove_folders(&folders, store->root.fs, removed, err);
	release_contents(&contents);
	ms_folders_release(&folders);
	return status;
}
