/* Turning open spans into manifests and sketch files, keeping whatever is stored already. */
#include "analyze/sketches.h"
#include "analyze/work.h"

/* Neighbouring covers that share a sketch file. */
struct group {
	size_t first, count; /* among the span's covers */
	uint64_t bytes;
	struct ms_bytes **packed; /* for each cover, while it waits for the union */
	struct ms_arena arena;
};

/* One manifest in the making. */
struct sheet {
	const struct ms_work *work;
	struct ms_txn *txn;
	struct ms_manifest *manifest;
	const struct ms_cover **covers;
	struct group *groups;
	size_t cover_count, group_count;
	/* An old manifest, if all its groups are here as they were: its union then stands for
	 * them, and a new file costs no more than itself. */
	const struct ms_manifest *heir_of;
	struct ms_sketches all;
	struct ms_arena arena;
};

struct writing {
	const struct ms_work *work;
	struct ms_txn *txn;
	struct ms_manifest *manifests; /* for each span; without files for one that has none */
	struct ms_arena *arenas;
};

static bool is_as_stored(const struct ms_cover *cover)
{
	return cover->part->manifest && cover->mapping->identical;
}

static bool is_inherited(const struct sheet *sheet, const struct ms_cover *cover)
{
	return sheet->heir_of && cover->part->manifest == sheet->heir_of;
}

static void form_groups(struct sheet *sheet, const struct ms_span *span)
{
	struct group *group = NULL;

	for (size_t i = span->first; i < span->first + span->count; i++) {
		const struct ms_cover *cover = sheet->work->slots[i].cover;
		uint64_t bytes = 0;

		if (!ms_slot_leads(&sheet->work->slots[i]))
			continue;
		for (size_t k = 0; k < cover->part->count; k++)
			bytes += cover->part->entries[k].file.size;
		if (!group || group->bytes + bytes > MS_GROUP_BYTES) {
			group = MS_PUSH(sheet->groups, sheet->group_count);
			group->first = sheet->cover_count;
		}
		group->bytes += bytes;
		group->count++;
		*MS_PUSH(sheet->covers, sheet->cover_count) = cover;
	}
}

/* Returns whether the old manifest's files are all that there is. */
static bool find_heritage(struct sheet *sheet)
{
	const struct ms_manifest *old = NULL;
	int64_t inherited = 0, files = 0;

	for (size_t i = 0; i < sheet->cover_count; i++) {
		const struct ms_part *part = sheet->covers[i]->part;

		if (!old && is_as_stored(sheet->covers[i]))
			old = part->manifest;
		files += (int64_t)part->count;
		inherited += old && part->manifest == old ? (int64_t)part->count : 0;
	}
	if (old && inherited == old->files)
		sheet->heir_of = old;
	return sheet->heir_of && inherited == files;
}

static enum ms_status write_sketches(const struct sheet *sheet, struct ms_sketches *sketches,
				     struct ms_arena *arena, struct ms_ref *out,
				     struct ms_error *err)
{
	struct ms_bytes *packed = ms_arena_alloc(arena, sketches->count, sizeof(*packed));

	if (ms_sketches_pack(sketches, sheet->work->analysis->pool, arena, packed, err) != MS_OK)
		return ms_error_status(err);
	return ms_txn_write_sketches(sheet->txn, packed, out, err);
}

static enum ms_status blend_group(const struct sheet *sheet, struct group *group,
				  struct ms_ref *out, struct ms_error *err)
{
	const struct ms_work *work = sheet->work;
	struct ms_sketches sketches = ms_sketches_new(&work->frame);
	struct ms_arena scratch = { 0 };
	enum ms_status status = MS_OK;

	for (size_t i = 0; status == MS_OK && i < group->count; i++) {
		const struct ms_cover *cover = sheet->covers[group->first + i];
		bool needed = sheet->group_count > 1 && !is_inherited(sheet, cover);
		struct ms_bytes *packed;

		ms_arena_reset(&scratch);
		status = ms_work_sketches(work, cover, needed ? &group->arena : &scratch, &packed,
					  err);
		if (status == MS_OK)
			status = ms_sketches_merge(&sketches, packed, work->analysis->pool, err);
		if (status == MS_OK && needed)
			group->packed[i] = packed;
	}
	if (status == MS_OK)
		status = write_sketches(sheet, &sketches, &scratch, out, err);
	ms_sketches_release(&sketches);
	ms_arena_release(&scratch);
	return status;
}

static enum ms_status write_group(void *context, size_t index, struct ms_error *err)
{
	struct sheet *sheet = context;
	struct group *group = &sheet->groups[index];
	const struct ms_cover *cover = sheet->covers[group->first];
	struct ms_ref *ref = &sheet->manifest->groups[index];

	group->packed = ms_arena_alloc(&group->arena, group->count, sizeof(*group->packed));
	if (group->count > 1 || cover->part->frame->ndv_bits != sheet->work->frame.ndv_bits)
		return blend_group(sheet, group, ref, err);
	if (is_as_stored(cover))
		*ref = *cover->part->group;
	if (is_inherited(sheet, cover))
		return MS_OK;
	if (ms_work_sketches(sheet->work, cover, &group->arena, group->packed, err) != MS_OK)
		return ms_error_status(err);
	return ref->name ? MS_OK : ms_txn_write_sketches(sheet->txn, *group->packed, ref, err);
}

static enum ms_status unite_group(void *context, size_t index, struct ms_error *err)
{
	struct sheet *sheet = context;
	struct group *group = &sheet->groups[index];

	for (size_t i = 0; sheet->group_count > 1 && i < group->count; i++)
		if (group->packed[i] &&
		    ms_sketches_merge(&sheet->all, group->packed[i], sheet->work->analysis->pool,
				      err) != MS_OK)
			return ms_error_status(err);
	ms_arena_release(&group->arena);
	return MS_OK;
}

static enum ms_status write_groups(struct sheet *sheet, struct ms_error *err)
{
	const struct ms_work *work = sheet->work;
	struct ms_manifest *manifest = sheet->manifest;
	struct ms_pool *pool = work->analysis->pool;
	struct ms_bytes *packed = ms_arena_alloc(&sheet->arena, sheet->all.count, sizeof(*packed));

	if (sheet->heir_of && sheet->group_count > 1 &&
	    (ms_sketches_read(work->store, work->old, &sheet->heir_of->sketches, &sheet->arena,
			      packed, err) != MS_OK ||
	     ms_sketches_merge(&sheet->all, packed, pool, err) != MS_OK))
		return ms_error_status(err);
	if (ms_pool_run_ordered(pool, sheet->group_count, write_group, unite_group, sheet, err) !=
	    MS_OK)
		return ms_error_status(err);
	manifest->sketches = *manifest->groups;
	if (sheet->group_count == 1)
		return MS_OK;
	return write_sketches(sheet, &sheet->all, &sheet->arena, &manifest->sketches, err);
}

static enum ms_status write_entries(struct sheet *sheet, const struct ms_span *span,
				    struct ms_error *err)
{
	const struct ms_work *work = sheet->work;
	struct ms_entry *entries = ms_arena_alloc(&sheet->arena, span->count, sizeof(*entries));
	size_t *groups = ms_arena_alloc(&sheet->arena, span->count, sizeof(*groups)), count = 0;

	for (size_t i = 0; work->frame.ndv_bits && i < sheet->group_count; i++)
		for (size_t k = 0; k < sheet->groups[i].count; k++)
			groups[sheet->covers[sheet->groups[i].first + k]->first - span->first] = i;
	for (size_t i = span->first; i < span->first + span->count; i++) {
		const struct ms_slot *slot = &work->slots[i];
		struct ms_entry *entry = &entries[count];

		if (!slot->cover)
			continue;
		*entry = *ms_slot_entry(slot);
		entry->summaries = ms_work_summaries(work, slot, &sheet->arena);
		entry->group = groups[slot->cover->first - span->first];
		entry->added_in = ms_slot_is_new(work, slot) ? 0 : slot->old->added_in;
		count++;
	}
	sheet->manifest->schema = span->schema;
	return ms_txn_write_manifest(sheet->txn, entries, count, sheet->manifest, err);
}

static enum ms_status write_sheet(struct sheet *sheet, const struct ms_span *span,
				  struct ms_arena *lasting, struct ms_error *err)
{
	struct ms_manifest *manifest = sheet->manifest;

	form_groups(sheet, span);
	if (!sheet->cover_count)
		return MS_OK;
	if (find_heritage(sheet) && ms_txn_can_keep_manifests(sheet->txn)) {
		*manifest = *sheet->heir_of;
		return MS_OK;
	}
	if (sheet->work->frame.ndv_bits) {
		manifest->group_count = sheet->group_count;
		manifest->groups =
			ms_arena_alloc(lasting, sheet->group_count, sizeof(*manifest->groups));
		if (write_groups(sheet, err) != MS_OK)
			return ms_error_status(err);
	}
	return write_entries(sheet, span, err);
}

static enum ms_status write_span(void *context, size_t index, struct ms_error *err)
{
	struct writing *writing = context;
	const struct ms_span *span = &writing->work->spans[index];
	struct sheet sheet = { writing->work, writing->txn, &writing->manifests[index] };
	enum ms_status status;

	if (span->closed) {
		*sheet.manifest = *span->closed;
		return MS_OK;
	}
	sheet.all = ms_sketches_new(&writing->work->frame);
	status = write_sheet(&sheet, span, &writing->arenas[index], err);
	for (size_t i = 0; i < sheet.group_count; i++)
		ms_arena_release(&sheet.groups[i].arena);
	ms_sketches_release(&sheet.all);
	ms_arena_release(&sheet.arena);
	free(sheet.groups);
	free(sheet.covers);
	return status;
}

enum ms_status ms_work_write(struct ms_work *work, struct ms_txn *txn, struct ms_manifests *out,
			     struct ms_error *err)
{
	size_t count = work->span_count;
	struct writing writing = { work, txn,
				   ms_arena_alloc(&work->arena, count, sizeof(*writing.manifests)),
				   ms_arena_alloc(&work->arena, count, sizeof(*writing.arenas)) };
	enum ms_status status = ms_pool_run(work->analysis->pool, count, write_span, &writing, err);

	*out = (struct ms_manifests){ writing.manifests };
	for (size_t i = 0; i < count; i++) {
		ms_arena_adopt(&work->arena, &writing.arenas[i]);
		if (writing.manifests[i].files)
			out->items[out->count++] = writing.manifests[i];
	}
	return status;
}
