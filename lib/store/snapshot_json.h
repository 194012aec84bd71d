/* A snapshot's names, options, schema and statistics, as its version file holds them. */
#ifndef MS_STORE_SNAPSHOT_JSON_H
#define MS_STORE_SNAPSHOT_JSON_H

#include "store/json.h"

json_t *ms_snapshot_to_json(const struct ms_snapshot *snapshot);
/* The snapshot has its info by now, and in has its arena. */
void ms_snapshot_from_json(struct ms_getter *in, const json_t *json, struct ms_snapshot *snapshot);
/* Fills in what depends on where the store is now. location is where it was. */
void ms_snapshot_place(struct ms_snapshot *snapshot, const struct ms_store *store,
		       const char *location);

#endif
