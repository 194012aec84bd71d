#include "show/moment.h"

#include "base/clock.h"
#include "common/cli.h"
#include "common/units.h"

static bool parse_time(const char *text, int64_t *milliseconds)
{
	static const struct ms_type instant = { .kind = MS_TIMESTAMP, .scale = 9, .utc = true };
	struct ms_arena arena = { 0 };
	struct ms_error ignored;
	struct ms_value value;
	bool parsed =
		ms_value_parse(&arena, &instant, ms_bytes_of(text), &value, &ignored) == MS_OK;

	if (parsed)
		*milliseconds = (int64_t)(value.integer / 1000000);
	ms_arena_release(&arena);
	return parsed;
}

struct moment moment_parse(const char *flag, const char *text)
{
	struct moment moment = { MOMENT_TIME };
	size_t digits;
	double seconds;

	if (!text)
		return (struct moment){ MOMENT_NOW };
	digits = strspn(text, "0123456789");
	if (digits && digits <= 18 && !text[digits])
		return (struct moment){ MOMENT_NUMBER, strtoll(text, NULL, 10) };
	if (units_parse_duration(text, &seconds))
		moment.value = ms_now_ns() / 1000000 - (int64_t)(seconds * 1000);
	else if (!parse_time(text, &moment.value))
		cli_usage_error("--%s takes a number, a time such as 2026-01-31T12:00 or a "
				"duration such as 24h, not \"%s\"",
				flag, text);
	return moment;
}

enum ms_status moment_load(struct moment moment, const struct ms_store *store,
			   const struct ms_head *head, const struct ms_snapshot **out,
			   struct ms_snapshot **owned, struct ms_error *err)
{
	int64_t id = moment.value;

	*out = head->snapshot;
	*owned = NULL;
	if (moment.kind == MOMENT_TIME && ms_snapshot_at(head, moment.value, &id, err) != MS_OK)
		return ms_wrap(err, "%s", store->root.spelled);
	if (moment.kind == MOMENT_NOW || id == head->snapshot->info.id)
		return MS_OK;
	if (ms_snapshot_load(store, head, id, owned, err) != MS_OK)
		return ms_wrap(err, "%s", store->root.spelled);
	*out = *owned;
	return MS_OK;
}
