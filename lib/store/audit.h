/* Checking the files of a head's snapshots, each file once. */
#ifndef MS_STORE_AUDIT_H
#define MS_STORE_AUDIT_H

#include "base/intern.h"
#include "store/verify.h"

/* Starts with store and head set, and the rest zero. */
struct ms_audit {
	const struct ms_store *store;
	const struct ms_head *head;
	struct ms_verdict verdict;
	bool missed; /* a file had gone, which a newer version may explain */
	struct ms_intern names;
	bool *sound; /* by a name's number */
	size_t checked;
};

/* Damage is no error: it clears *sound, and joins the verdict. */
MS_CHECKED enum ms_status ms_audit_snapshot(struct ms_audit *audit,
					    const struct ms_snapshot_info *info, bool *sound,
					    struct ms_error *err);
void ms_audit_release(struct ms_audit *audit);

#endif
