#include "store/draft.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "fs/file.h"
#include "store/version.h"

/* Another first writer that gives up removes the empty directories that it made. */
#define MOST_REMAKES 3

int ms_folder_sync(const struct ms_store *store, enum ms_folder folder)
{
	char *path = ms_folder_path(store->dir, folder);
	int code = store->root.fs->sync_dir(store->root.fs, path);

	free(path);
	return code;
}

int ms_stored_unlink(const struct ms_store *store, enum ms_stored kind, const char *name)
{
	char *path = ms_stored_path(store->dir, kind, name);
	int code = store->root.fs->unlink(store->root.fs, path);

	free(path);
	return code == ENOENT ? 0 : code;
}

static enum ms_status make_folders(struct ms_draft *draft, struct ms_error *err)
{
	enum ms_status status = MS_ENOENT;

	for (int i = 0; status == MS_ENOENT && i < MOST_REMAKES; i++)
		status = ms_folders_make(&draft->folders, draft->store, draft->version == 1, err);
	return status;
}

enum ms_status ms_draft_begin(struct ms_draft *draft, const struct ms_store *store, int64_t version,
			      struct ms_error *err)
{
	*draft = (struct ms_draft){ store, version };
	pthread_mutex_init(&draft->lock, NULL);
	ms_uuid_new(draft->commit_uuid);
	if (version > MS_LAST_VERSION)
		return ms_fail(err, MS_ELIMIT, "%s: no version number is left; remove this store",
			       store->dir);
	if (ms_folders_check(&draft->folders, store, err) != MS_OK)
		return ms_error_status(err);
	return make_folders(draft, err);
}

static const char *claim_name(struct ms_draft *draft, enum ms_stored kind)
{
	const char *name;

	pthread_mutex_lock(&draft->lock);
	name = ms_name_make(&draft->arena, kind, draft->version, draft->commit_uuid,
			    draft->serial++);
	*MS_PUSH(draft->files, draft->file_count) = (struct ms_stored_name){ name, kind };
	pthread_mutex_unlock(&draft->lock);
	return name;
}

static enum ms_status create(struct ms_draft *draft, const char *path, struct ms_output *output,
			     struct ms_error *err)
{
	struct ms_fs *fs = draft->store->root.fs;
	enum ms_status status = MS_OK;
	int code = fs->create(fs, path, &output->fd);

	pthread_mutex_lock(&draft->lock);
	for (int i = 0; code == ENOENT && status == MS_OK && i < MOST_REMAKES; i++)
		if ((status = make_folders(draft, err)) == MS_OK)
			code = fs->create(fs, path, &output->fd);
	if (!code && draft->folders.shared)
		fs->share(fs, path, draft->folders.group);
	pthread_mutex_unlock(&draft->lock);
	if (code)
		return status != MS_OK ? status : ms_fail_unwritable(err, code, draft->store->dir);
	output->fs = fs;
	return MS_OK;
}

enum ms_status ms_draft_write(struct ms_draft *draft, enum ms_stored kind, struct ms_bytes content,
			      struct ms_ref *out, struct ms_error *err)
{
	const char *name = claim_name(draft, kind);
	char *path = ms_stored_path(draft->store->dir, kind, name);
	struct ms_output output = { 0 };
	enum ms_status status;

	if ((status = ms_check_canceled(err)) != MS_OK ||
	    (status = create(draft, path, &output, err)) != MS_OK)
		goto out;
	if (ms_output_write(&output, content, err) != MS_OK ||
	    ms_output_finish(&output, err) != MS_OK)
		status = ms_wrap(err, "%s", path);
	*out = (struct ms_ref){ name, content.size, ms_hash(content, 0) };
out:
	ms_output_close(&output);
	free(path);
	return status;
}

void ms_draft_prune(struct ms_draft *draft, const struct ms_intern *needed)
{
	size_t kept = 0;

	for (size_t i = 0; i < draft->file_count; i++) {
		const struct ms_stored_name *file = &draft->files[i];

		if (ms_intern_find(needed, ms_bytes_of(file->text)) != MS_NOT_INTERNED)
			draft->files[kept++] = *file;
		else
			ms_stored_unlink(draft->store, file->kind, file->text);
	}
	draft->file_count = kept;
}

static int sync_folders(const struct ms_draft *draft)
{
	const struct ms_folders *folders = &draft->folders;
	bool has_sketches = false;
	int code = 0;

	for (size_t i = 0; i < draft->file_count; i++)
		has_sketches |= draft->files[i].kind == MS_STORED_SKETCHES;
	/* Whoever made the directories of a new store may not have lived to sync them. */
	if (draft->version == 1 || folders->first_made < folders->count)
		code = ms_folders_sync(folders, draft->store->root.fs);
	if (!code && has_sketches)
		code = ms_folder_sync(draft->store, MS_FOLDER_SKETCHES);
	return code ? code : ms_folder_sync(draft->store, MS_FOLDER_METADATA);
}

/* A rename that never replaces. ENOTSUP if the file system has none. */
static int rename_safely(struct ms_fs *fs, const char *from, const char *to, bool single_writer)
{
	struct ms_stat stat;
	int code = fs->rename_new(fs, from, to);

	if (code != ENOTSUP)
		return code;
	/* The old name goes with the other temporary files. */
	code = fs->link(fs, from, to);
	if (code != EPERM && code != ENOTSUP && code != ENOSYS && code != EMLINK)
		return code;
	if (!single_writer)
		return ENOTSUP;
	code = fs->stat(fs, to, false, &stat);
	if (code == ENOENT)
		return fs->rename(fs, from, to);
	return code ? code : EEXIST;
}

static enum ms_status fail_unknown(struct ms_error *err, int code, const char *path)
{
	ms_error_set_errno(err, code, "%s", path);
	return ms_fail(err, MS_EUNKNOWN,
		       "%s; the commit may or may not have happened, so try again", err->message);
}

/* A call that reports an error may have worked all the same, as on NFS. */
static enum ms_status read_back(struct ms_draft *draft, int code, const char *path,
				struct ms_error *err)
{
	json_t *json;
	enum ms_status status = ms_version_read(draft->store, draft->version, &json, err);
	const char *uuid = ms_version_commit_uuid(json);

	if (uuid && strcmp(uuid, draft->commit_uuid) == 0) {
		status = MS_OK;
	} else if (uuid) {
		draft->published = false;
		status = ms_fail(err, MS_ECONFLICT, "another writer committed version %" PRId64,
				 draft->version);
	} else if (code == ENOTSUP && status == MS_ENOENT) {
		draft->published = false;
		status = ms_fail(
			err, MS_EIO,
			"%s: this file system has neither hard links nor a rename that never "
			"replaces, so writers could lose each other's commits; keep the "
			"metadata elsewhere with --store DIR, or promise --single-writer",
			draft->store->dir);
	} else {
		status = fail_unknown(err, code, path);
	}
	json_decref(json);
	return status;
}

static enum ms_status publish(struct ms_draft *draft, const char *name, bool single_writer,
			      struct ms_error *err)
{
	const struct ms_store *store = draft->store;
	char *from = ms_stored_path(store->dir, MS_STORED_NEW_VERSION, name);
	char *to = ms_version_path(store->dir, draft->version);
	enum ms_status status = MS_OK;
	int code;

	draft->published = true;
	if ((code = rename_safely(store->root.fs, from, to, single_writer)))
		status = read_back(draft, code, to, err);
	if (status == MS_OK && (code = ms_folder_sync(store, MS_FOLDER_METADATA)))
		status = fail_unknown(err, code, to);
	free(from);
	free(to);
	return status;
}

enum ms_status ms_draft_publish(struct ms_draft *draft, struct ms_bytes content, bool single_writer,
				struct ms_error *err)
{
	char number[24];
	struct ms_ref json;
	int code;

	snprintf(number, sizeof(number), "%" PRId64, draft->version);
	if (ms_draft_write(draft, MS_STORED_NEW_VERSION, content, &json, err) != MS_OK ||
	    ms_draft_write(draft, MS_STORED_NEW_HINT, ms_bytes_of(number), &draft->hint, err) !=
		    MS_OK)
		return ms_error_status(err);
	if ((code = sync_folders(draft)))
		return ms_fail_unwritable(err, code, draft->store->dir);
	if (ms_check_canceled(err) != MS_OK)
		return ms_error_status(err);
	return publish(draft, json.name, single_writer, err);
}

void ms_draft_release(struct ms_draft *draft)
{
	for (size_t i = 0; i < draft->file_count; i++)
		if (!draft->published || draft->files[i].kind > MS_STORED_VERSION)
			ms_stored_unlink(draft->store, draft->files[i].kind, draft->files[i].text);
	if (!draft->published && draft->version == 1)
		ms_folders_remove(&draft->folders, draft->store->root.fs,
				  draft->folders.first_made);
	ms_folders_release(&draft->folders);
	pthread_mutex_destroy(&draft->lock);
	free(draft->files);
	ms_arena_release(&draft->arena);
}
