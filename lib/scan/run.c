#include "scan/run.h"

#include <stdatomic.h>
#include <time.h>

/* About how much all pieces together may gather while they wait for their turn. */
#define WAITING_BYTES ((size_t)96 << 20)
/* What a value other than text is taken to cost a sink. */
#define CELL_BYTES 24
/* A signal wakes no waiting thread, so each looks up this often. */
#define PATIENCE_NS 100000000

/* The pieces of one file. The first to run opens it and the last closes it. */
struct share {
	pthread_mutex_t lock;
	struct ms_opened opened;
	size_t unfinished;
};

struct job {
	const struct ms_kept *kept;
	size_t first, count; /* its pieces */
	struct share *share; /* NULL before and after them */
};

/* A piece between its start and its turn. */
struct slot {
	struct run *run;
	size_t index;
	void *gathered;
	size_t bytes;
	/* Held back for its turn, so that the rows before it come out whatever the threads do. */
	enum ms_status status;
	struct ms_error err;
};

struct run {
	const struct ms_query *query;
	const struct ms_selection *selection;
	const struct ms_row_sink *sink; /* NULL to count */
	struct job *jobs;
	size_t job_count, piece_count;
	struct slot *slots; /* by index modulo window */
	size_t window;

	pthread_mutex_t lock;
	pthread_cond_t moved;
	atomic_size_t turn;
	atomic_bool stopped;
	bool enough;
	_Atomic uint64_t rows;
	struct ms_progress progress;
};

static void add_job(struct run *run, const struct ms_kept *kept)
{
	size_t pieces = kept->is.splits ? kept->is.splits : kept->is.file.size / MS_SPLIT_BYTES + 1;

	*MS_PUSH(run->jobs, run->job_count) = (struct job){ kept, run->piece_count, pieces };
	run->piece_count += pieces;
	run->progress.files_total++;
	run->progress.bytes_total += kept->is.file.size;
}

static struct job *job_of(const struct run *run, size_t piece)
{
	size_t low = 0, high = run->job_count - 1;

	while (low < high) {
		size_t middle = high - (high - low) / 2;

		if (run->jobs[middle].first <= piece)
			low = middle;
		else
			high = middle - 1;
	}
	return &run->jobs[low];
}

static void drop_share(struct job *job)
{
	if (!job->share)
		return;
	ms_opened_close(&job->share->opened);
	pthread_mutex_destroy(&job->share->lock);
	free(job->share);
	job->share = NULL;
}

static enum ms_status join_job(struct run *run, struct job *job, struct ms_error *err)
{
	enum ms_status status = MS_OK;
	struct share *share;

	pthread_mutex_lock(&run->lock);
	if (!job->share) {
		job->share = ms_alloc(1, sizeof(*job->share));
		pthread_mutex_init(&job->share->lock, NULL);
		job->share->opened.kept = job->kept;
		job->share->unfinished = job->count;
	}
	share = job->share;
	pthread_mutex_unlock(&run->lock);

	pthread_mutex_lock(&share->lock);
	if (!share->opened.source)
		status = ms_opened_open(&share->opened, run->query, err);
	pthread_mutex_unlock(&share->lock);
	return status;
}

static void leave_job(struct run *run, struct job *job)
{
	bool last;

	pthread_mutex_lock(&run->lock);
	last = --job->share->unfinished == 0;
	run->progress.files_done += last;
	run->progress.bytes_done += job->kept->is.file.size / job->count;
	ms_monitor_progress(run->query->table->options->monitor, &run->progress);
	pthread_mutex_unlock(&run->lock);
	if (last)
		drop_share(job);
}

static size_t weigh(const struct ms_vector *vector)
{
	size_t bytes = vector->rows * CELL_BYTES;

	if (ms_type_storage(vector->type) == MS_STORAGE_BYTES)
		for (size_t i = 0; i < vector->rows; i++)
			bytes += vector->bytes[vector->indices ? vector->indices[i] : i].size;
	for (size_t i = 0; vector->children && i < vector->type->children.count; i++)
		bytes += weigh(&vector->children[i]);
	return bytes;
}

static enum ms_status check_stopped(const struct run *run, struct ms_error *err)
{
	return run->stopped ? ms_fail(err, MS_ECANCELED, "stopped") : ms_check_canceled(err);
}

/* Earlier pieces have all started, and never wait for a later one. */
static enum ms_status await_turn(struct slot *slot, struct ms_error *err)
{
	struct run *run = slot->run;
	struct timespec until;
	enum ms_status status;

	pthread_mutex_lock(&run->lock);
	while ((status = check_stopped(run, err)) == MS_OK && run->turn != slot->index) {
		clock_gettime(CLOCK_MONOTONIC, &until);
		until.tv_sec += (until.tv_nsec + PATIENCE_NS) / 1000000000;
		until.tv_nsec = (until.tv_nsec + PATIENCE_NS) % 1000000000;
		pthread_cond_timedwait(&run->moved, &run->lock, &until);
	}
	pthread_mutex_unlock(&run->lock);
	return status;
}

/* Having enough ends the run as a failure does. */
static enum ms_status check_enough(const struct run *run, enum ms_status status,
				   struct ms_error *err)
{
	return status == MS_OK && run->enough ? ms_fail(err, MS_ECANCELED, "stopped") : status;
}

/* Only in the slot's turn. */
static enum ms_status flush(struct slot *slot, struct ms_error *err)
{
	struct run *run = slot->run;

	if (!slot->bytes)
		return MS_OK;
	slot->bytes = 0;
	return check_enough(
		run, run->sink->flush(run->sink->context, slot->gathered, &run->enough, err), err);
}

static enum ms_status take_rows(void *context, const struct ms_batch *batch, struct ms_error *err)
{
	struct slot *slot = context;
	struct run *run = slot->run;
	enum ms_status status = check_stopped(run, err);

	run->rows += batch->rows;
	if (status != MS_OK || !run->sink)
		return status;
	if (batch->rows && run->sink->pass && run->turn == slot->index && !slot->bytes)
		return check_enough(
			run, run->sink->pass(run->sink->context, batch, &run->enough, err), err);
	if (batch->rows) {
		if ((status = run->sink->take(run->sink->context, &slot->gathered, batch, err)) !=
		    MS_OK)
			return status;
		slot->bytes += batch->rows;
	}
	if (run->turn == slot->index)
		return flush(slot, err);
	for (size_t i = 0; batch->rows && i < run->selection->count; i++)
		slot->bytes += weigh(&batch->columns[i]);
	if (slot->bytes <
	    (run->sink->most_waiting ? run->sink->most_waiting : WAITING_BYTES) / run->window)
		return MS_OK;
	return (status = await_turn(slot, err)) == MS_OK ? flush(slot, err) : status;
}

static enum ms_status read_piece(void *context, size_t index, struct ms_error *err)
{
	struct run *run = context;
	struct job *job = job_of(run, index);
	enum ms_status status;
	struct slot own = { run, index },
		    *slot = run->sink ? &run->slots[index % run->window] : &own;

	*slot = own;
	if ((status = join_job(run, job, err)) == MS_OK)
		status = ms_piece_read(run->query, run->selection, &job->share->opened,
				       index - job->first, job->count, take_rows, slot, err);
	leave_job(run, job);
	if ((slot->status = status) != MS_OK)
		slot->err = *err;
	return run->sink ? MS_OK : status;
}

static void release_slot(struct slot *slot)
{
	if (slot->gathered)
		slot->run->sink->release(slot->run->sink->context, slot->gathered);
	slot->gathered = NULL;
}

static enum ms_status finish_piece(void *context, size_t index, struct ms_error *err)
{
	struct run *run = context;
	struct slot *slot = &run->slots[index % run->window];
	enum ms_status status = flush(slot, err);

	if (status == MS_OK && (status = slot->status) != MS_OK)
		*err = slot->err;
	release_slot(slot);
	pthread_mutex_lock(&run->lock);
	if (status == MS_OK)
		run->turn++;
	else
		run->stopped = true;
	pthread_cond_broadcast(&run->moved);
	pthread_mutex_unlock(&run->lock);
	return status;
}

static enum ms_status run_plan(struct run *run, const struct ms_plan *plan, struct ms_error *err)
{
	const struct ms_scan_options *options = run->query->table->options;
	pthread_condattr_t monotonic;
	enum ms_status status;

	for (size_t i = 0; i < plan->count; i++)
		if (plan->files[i].verdict != MS_MATCH_NONE)
			add_job(run, &plan->files[i]);
	run->window = 2 * ms_pool_threads(options->pool);
	run->slots = ms_alloc(run->window, sizeof(*run->slots));
	pthread_mutex_init(&run->lock, NULL);
	pthread_condattr_init(&monotonic);
	pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
	pthread_cond_init(&run->moved, &monotonic);
	ms_monitor_progress(options->monitor, &run->progress);

	status = ms_pool_run_ordered(options->pool, run->piece_count, read_piece,
				     run->sink ? finish_piece : NULL, run, err);

	for (size_t i = 0; i < run->window; i++)
		release_slot(&run->slots[i]);
	for (size_t i = 0; i < run->job_count; i++)
		drop_share(&run->jobs[i]);
	pthread_cond_destroy(&run->moved);
	pthread_condattr_destroy(&monotonic);
	pthread_mutex_destroy(&run->lock);
	free(run->slots);
	free(run->jobs);
	return run->enough && status == MS_ECANCELED ? MS_OK : status;
}

enum ms_status ms_run_rows(const struct ms_plan *plan, const struct ms_query *query,
			   const struct ms_selection *selection, const struct ms_row_sink *sink,
			   struct ms_error *err)
{
	return run_plan(&(struct run){ query, selection, sink }, plan, err);
}

enum ms_status ms_run_count(const struct ms_plan *plan, const struct ms_query *query, int64_t *out,
			    struct ms_error *err)
{
	struct run run = { query };
	enum ms_status status = run_plan(&run, plan, err);
	uint64_t rows = run.rows;

	if (status == MS_OK &&
	    (plan->counted == MS_UNKNOWN || __builtin_add_overflow(plan->counted, rows, out)))
		return ms_fail(err, MS_ELIMIT, "the files claim more rows than 64 bits can count");
	return status;
}
