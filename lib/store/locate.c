/* From a table's root to its store, and from a directory to the stores below it. */
#include <errno.h>

#include "store/find.h"
#include "store/layout.h"

/* Resolves as much of path as exists, and keeps the rest as it is spelled. */
static int resolve_leniently(struct ms_arena *arena, struct ms_fs *fs, const char *path,
			     const char **out)
{
	size_t end = strlen(path), start;
	char *resolved, *name;
	int code = fs->resolve(fs, path, &resolved);

	if (!code) {
		*out = ms_arena_strdup(arena, resolved);
		free(resolved);
		return 0;
	}
	while (end && path[end - 1] == '/')
		end--;
	for (start = end; start && path[start - 1] != '/';)
		start--;
	name = ms_arena_copy(arena, path + start, end - start);
	if (code != ENOENT || !ms_path_is_below(name))
		return code;
	code = resolve_leniently(arena, fs, start ? ms_arena_copy(arena, path, start) : ".", out);
	if (!code)
		*out = ms_path_join(arena, *out, name);
	return code;
}

static enum ms_status resolve_elsewhere(struct ms_arena *arena, struct ms_fs *fs,
					const char **elsewhere, struct ms_error *err)
{
	const char *spelled = *elsewhere;
	int code = spelled ? resolve_leniently(arena, fs, spelled, elsewhere) : 0;

	return code ? ms_fail_errno(err, code, "--store %s", spelled) : MS_OK;
}

static struct ms_store store_of(struct ms_arena *arena, struct ms_root root, const char *elsewhere)
{
	return (struct ms_store){ root, ms_store_dir(arena, root.path, root.bare, elsewhere),
				  elsewhere, root.path };
}

/* path is absolute, and need not exist. */
static struct ms_root root_at(struct ms_arena *arena, struct ms_fs *fs, const char *spelled,
			      const char *path, bool bare)
{
	struct ms_root root = { fs, spelled, path, path };

	if (bare) {
		root.bare = strrchr(path, '/') + 1;
		root.dir = ms_arena_copy(arena, path, MS_MAX((size_t)(root.bare - path) - 1, 1));
	}
	return root;
}

static bool is_node(struct ms_fs *fs, const char *path, bool follow, enum ms_node node)
{
	struct ms_stat stat;

	return fs->stat(fs, path, follow, &stat) == 0 && stat.node == node;
}

enum ms_status ms_store_locate(struct ms_arena *arena, struct ms_fs *fs, const char *root,
			       const char *elsewhere, struct ms_store *out, struct ms_error *err)
{
	struct ms_root resolved;

	if (ms_root_resolve(arena, fs, root, &resolved, err) != MS_OK ||
	    resolve_elsewhere(arena, fs, &elsewhere, err) != MS_OK)
		return ms_error_status(err);
	*out = store_of(arena, resolved, elsewhere);
	return MS_OK;
}

enum ms_status ms_store_locate_remains(struct ms_arena *arena, struct ms_fs *fs, const char *root,
				       const char *elsewhere, struct ms_store *out,
				       struct ms_error *err)
{
	enum ms_status status = ms_store_locate(arena, fs, root, elsewhere, out, err);
	struct ms_error unused;
	const char *path;

	if (status != MS_ENOENT || resolve_leniently(arena, fs, root, &path) != 0 ||
	    resolve_elsewhere(arena, fs, &elsewhere, &unused) != MS_OK)
		return status;
	/* Without --store, a directory takes its store with it. */
	*out = store_of(arena, root_at(arena, fs, root, path, !elsewhere), elsewhere);
	return is_node(fs, out->dir, true, MS_NODE_DIRECTORY) ? MS_OK : status;
}

struct search {
	struct ms_arena *arena;
	struct ms_fs *fs;
	const char *elsewhere;
	const struct ms_monitor *monitor;
	struct ms_store *found;
	size_t count;
};

struct names {
	struct ms_arena arena;
	const char **items;
	size_t count;
};

static void collect_name(void *context, const char *name)
{
	struct names *names = context;

	if (name[0] != '.')
		*MS_PUSH(names->items, names->count) = ms_arena_strdup(&names->arena, name);
}

static void add_store(struct search *search, const char *root, bool bare)
{
	const char *path = ms_arena_strdup(search->arena, root);
	struct ms_store store =
		store_of(search->arena, root_at(search->arena, search->fs, path, path, bare),
			 search->elsewhere);

	if (is_node(search->fs, store.dir, true, MS_NODE_DIRECTORY))
		*MS_PUSH(search->found, search->count) = store;
}

/* NAME, if this is _NAME.metastore. */
static const char *bare_name(struct ms_arena *arena, const char *name)
{
	size_t size = strlen(name), suffix = strlen(MS_STORE_SUFFIX);

	if (name[0] != '_' || size <= suffix + 1 ||
	    strcmp(name + size - suffix, MS_STORE_SUFFIX) != 0)
		return NULL;
	return ms_arena_copy(arena, name + 1, size - suffix - 1);
}

/* dir holds the stores of root: it is root itself, or its image under --store. */
static int search_below(struct search *search, const char *dir, const char *root)
{
	struct ms_fs *fs = search->fs;
	struct names names = { 0 };
	int code = fs->list(fs, dir, collect_name, &names);

	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i], *bare = bare_name(&names.arena, name);
		const char *child = ms_path_join(&names.arena, dir, name);
		struct ms_error err;
		int failure;

		if (strcmp(name, MS_STORE_NAME) == 0) {
			add_store(search, root, is_node(fs, root, true, MS_NODE_FILE));
		} else if (bare && !search->elsewhere) {
			add_store(search, ms_path_join(&names.arena, root, bare), true);
		} else if (is_node(fs, child, false, MS_NODE_DIRECTORY) &&
			   (failure = search_below(search, child,
						   ms_path_join(&names.arena, root, name)))) {
			ms_error_set_errno(&err, failure, "%s: cannot list", child);
			ms_monitor_say(search->monitor, MS_WARNING, "%s", err.message);
		}
	}
	free(names.items);
	ms_arena_release(&names.arena);
	return code;
}

static int compare_roots(const void *a, const void *b)
{
	return strcmp(((const struct ms_store *)a)->root.path,
		      ((const struct ms_store *)b)->root.path);
}

enum ms_status ms_stores_find(struct ms_arena *arena, struct ms_fs *fs, const char *path,
			      const char *elsewhere, const struct ms_monitor *monitor,
			      struct ms_stores *out, struct ms_error *err)
{
	struct search search = { arena, fs, elsewhere, monitor };
	const char *root;
	int code;

	if (resolve_elsewhere(arena, fs, &search.elsewhere, err) != MS_OK)
		return ms_error_status(err);
	if ((code = resolve_leniently(arena, fs, path, &root)))
		return ms_fail_errno(err, code, "%s", path);
	if (elsewhere) {
		code = search_below(&search, ms_path_join(arena, search.elsewhere, root + 1), root);
		code = code == ENOENT ? 0 : code;
	} else if ((code = search_below(&search, root, root)) == ENOTDIR || code == ENOENT) {
		add_store(&search, root, true);
		code = search.count || code == ENOTDIR ? 0 : code;
	}
	*out = (struct ms_stores){ ms_arena_alloc(arena, search.count, sizeof(*out->items)),
				   search.count };
	for (size_t i = 0; i < search.count; i++)
		out->items[i] = search.found[i];
	qsort(out->items, out->count, sizeof(*out->items), compare_roots);
	free(search.found);
	return code ? ms_fail_errno(err, code, "%s: cannot list", path) : MS_OK;
}
