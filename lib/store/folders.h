/* The store's directories: checked, made and removed. */
#ifndef MS_STORE_FOLDERS_H
#define MS_STORE_FOLDERS_H

#include "store/layout.h"

/* Starts as { 0 }. */
struct ms_folders {
	/* From the outermost that we may have to make, down to the store and then its folders. */
	const char **paths;
	size_t count;
	size_t first_ours; /* those before it are --store's directory and its ancestors */
	size_t first_made; /* count if none was */
	bool shared;	   /* files must be readable by the group */
	uint32_t group;
	struct ms_arena arena;
};

/* Refuses a link or a file in place of a directory, since writing would leave the store. */
MS_CHECKED enum ms_status ms_folders_check(struct ms_folders *folders, const struct ms_store *store,
					   struct ms_error *err);
/* Whether we may write the innermost that exists. */
MS_CHECKED enum ms_status ms_folders_check_access(const struct ms_folders *folders,
						  struct ms_fs *fs, struct ms_error *err);
/* Makes those that are missing. In a new store, also finishes what a killed writer began. */
MS_CHECKED enum ms_status ms_folders_make(struct ms_folders *folders, const struct ms_store *store,
					  bool is_new, struct ms_error *err);
/* Makes their names durable. Returns 0 or an errno value. */
int ms_folders_sync(const struct ms_folders *folders, struct ms_fs *fs);
/* Removes those from first on, as far as they are empty. */
void ms_folders_remove(const struct ms_folders *folders, struct ms_fs *fs, size_t first);
void ms_folders_release(struct ms_folders *folders);

/* The error for a store that cannot be written, with the mend that suits the errno value. */
enum ms_status ms_fail_unwritable(struct ms_error *err, int code, const char *path);

#endif
