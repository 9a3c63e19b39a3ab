#include "analysis/print/event_scan.h"

#include "base/workers.h"

#include <pthread.h>

enum {
    CHUNK_BYTES_PER_WORKER = 256 << 10
};

typedef struct {
    event_scan *events;
    const slice_steps *steps;
    uint64_t full_allowance;
    pthread_mutex_t claim_lock, turn_lock;
    pthread_cond_t turn_passed;
    uint64_t claimed, finished;
    bool has_claimed_all; /* Under claim_lock. */
    jfr_status status;    /* Of the slices that are finished. */
    jfr_error *err;
} slice_run;

struct slice {
    slice_run *run;
    uint64_t number;
};

static void wait_for_earlier(const slice *turn)
{
    slice_run *run = turn->run;
    pthread_mutex_lock(&run->turn_lock);
    while (run->finished != turn->number)
        pthread_cond_wait(&run->turn_passed, &run->turn_lock);
    pthread_mutex_unlock(&run->turn_lock);
}

bool slice_wait_turn(slice *turn, printer *used)
{
    wait_for_earlier(turn);
    if (turn->run->status != JFR_OK)
        return false;
    printer *limits = &turn->run->events->limits;
    uint64_t spent = turn->run->full_allowance - used->chunk_allowance;
    bool is_allowed = spent <= limits->chunk_allowance;
    limits->chunk_allowance -= is_allowed ? spent : limits->chunk_allowance;
    limits->overflowed |= used->overflowed || !is_allowed;
    limits->cut_nesting |= used->cut_nesting;
    used->chunk_allowance = turn->run->full_allowance;
    return is_allowed;
}

static void work_on_slices(void *context, size_t worker, unsigned thread)
{
    (void)thread;
    slice_run *run = context;
    void *owner = run->events->context;
    for (bool goes_on = true; goes_on;) {
        jfr_error err;
        pthread_mutex_lock(&run->claim_lock);
        slice turn = {run, run->claimed++};
        jfr_status status =
            run->has_claimed_all ? JFR_END : run->steps->claim(owner, (unsigned)worker, &err);
        run->has_claimed_all = status != JFR_OK;
        pthread_mutex_unlock(&run->claim_lock);
        if (status == JFR_OK)
            status = run->steps->format(owner, (unsigned)worker, &turn, &err);

        wait_for_earlier(&turn);
        if (run->status == JFR_OK && (run->status = status) != JFR_OK && status != JFR_END)
            jfr_error_copy(run->err, &err);
        goes_on = run->status == JFR_OK;
        pthread_mutex_lock(&run->turn_lock);
        run->finished++;
        pthread_cond_broadcast(&run->turn_passed);
        pthread_mutex_unlock(&run->turn_lock);
    }
}

unsigned slice_workers(const event_scan *events, const jfr_chunk *chunk)
{
    uint64_t useful = jfr_chunk_get_info(chunk)->size_bytes / CHUNK_BYTES_PER_WORKER + 1;
    return (unsigned)JFR_MIN(useful, events->dataset->jobs);
}

jfr_status run_slices(event_scan *events, unsigned workers, const slice_steps *steps,
                      jfr_error *err)
{
    slice_run run = {events,
                     steps,
                     events->limits.chunk_allowance,
                     PTHREAD_MUTEX_INITIALIZER,
                     PTHREAD_MUTEX_INITIALIZER,
                     PTHREAD_COND_INITIALIZER,
                     .err = err};
    jfr_parallel_for(workers, workers, work_on_slices, &run);
    return run.status == JFR_END ? JFR_OK : run.status;
}

static jfr_status prepare_chunk(void *context, const jfr_dataset_chunk *chunk, unsigned worker,
                                void **result, jfr_error *err)
{
    (void)worker;
    const event_scan *events = context;
    /* Asking for any pool indexes them all, which need not wait for the chunk's turn. */
    const jfr_schema *schema = jfr_chunk_schema(chunk->chunk);
    jfr_chunk_pool(chunk->chunk, jfr_schema_find_type(schema, "java.lang.Thread"));
    return events->prepare ? events->prepare(events->context, chunk, result, err) : JFR_OK;
}

static jfr_status write_chunk(void *context, const jfr_dataset_chunk *chunk, void *result,
                              jfr_error *err)
{
    event_scan *events = context;
    printer_begin_chunk(&events->limits, chunk->chunk);
    jfr_status status = events->write_chunk(events->context, chunk, result, err);
    printer_end_chunk(&events->limits, &events->dataset->listener);
    if (events->selected == 0)
        type_counts_add_events(&events->passed_over, chunk);
    return status;
}

static void release_chunk(void *context, void *result)
{
    ((const event_scan *)context)->release(result);
}

jfr_status event_scan_run(event_scan *events, jfr_dataset *dataset, jfr_error *err)
{
    events->dataset = dataset;
    jfr_visitor visitor = {prepare_chunk, write_chunk, release_chunk, events};
    jfr_status status = jfr_dataset_scan(dataset, &visitor, 1, err);
    if (status == JFR_OK && events->selected == 0)
        note_nothing_selected(&events->passed_over, &dataset->listener);
    type_counts_free(&events->passed_over);
    printer_free(&events->limits);
    return status;
}
