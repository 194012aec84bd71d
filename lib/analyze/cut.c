/* Where manifests end. A cut through a cover costs reading its files again, so a manifest may
 * be rather smaller or larger than usual to avoid one. */
#include "analyze/work.h"

#define FEWEST_FILES (MS_MANIFEST_FILES / 4)
#define MOST_FILES (MS_MANIFEST_FILES * 2)

static size_t distance(size_t a, size_t b)
{
	return a > b ? a - b : b - a;
}

static size_t choose_cut(struct ms_work *work, size_t first, size_t end)
{
	size_t shares = (end - first + MS_MANIFEST_FILES - 1) / MS_MANIFEST_FILES;
	size_t target = first + (end - first) / shares, best = 0;
	size_t reach = first; /* no cover that started so far goes on to this slot */

	for (size_t cut = first + 1; cut <= MS_MIN(end, first + MOST_FILES); cut++) {
		const struct ms_cover *cover = work->slots[cut - 1].cover;

		reach = MS_MAX(reach, cover ? cover->last + 1 : 0);
		if (reach <= cut && cut >= MS_MIN(first + FEWEST_FILES, end) &&
		    (!best || distance(cut, target) < distance(best, target)))
			best = cut;
	}
	for (size_t i = first; !best && i < target; i++)
		if (work->slots[i].cover && work->slots[i].cover->last >= target)
			ms_work_dissolve(work, work->slots[i].cover);
	return best ? best : target;
}

void ms_work_cut(struct ms_work *work)
{
	struct ms_span *old = work->spans;
	size_t count = work->span_count;

	work->spans = NULL;
	work->span_count = 0;
	for (size_t i = 0; i < count;) {
		size_t first = old[i].first, end = first;

		if (old[i].closed)
			*MS_PUSH(work->spans, work->span_count) = old[i++];
		else
			for (; i < count && !old[i].closed; i++)
				end += old[i].count;
		for (size_t cut; first < end; first = cut) {
			cut = choose_cut(work, first, end);
			*MS_PUSH(work->spans, work->span_count) =
				(struct ms_span){ first, cut - first };
		}
	}
	free(old);
}
