#include "store/snapshot.h"

const char *ms_operation_name(enum ms_operation operation)
{
	static const char *const names[] = {
		[MS_OP_ANALYZE] = "analyze",
		[MS_OP_CREATE] = "create",
		[MS_OP_DROP_STATISTICS] = "drop-statistics",
		[MS_OP_RETAIN] = "retain",
	};

	return names[operation];
}

struct ms_snapshot *ms_snapshot_new(void)
{
	return ms_alloc(1, sizeof(struct ms_snapshot));
}

void ms_snapshot_destroy(struct ms_snapshot *snapshot)
{
	if (!snapshot)
		return;
	json_decref(snapshot->options);
	ms_arena_release(&snapshot->arena);
	free(snapshot);
}
