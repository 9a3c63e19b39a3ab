/* The scan. Each file is a queue of chunks: one worker at a time takes the next from its reader,
 * any number load and visit theirs at once, and the results are merged in input order. */
#include "dataset/dataset.h"

#include "base/file_names.h"
#include "dataset/chunk_damage.h"
#include "dataset/duplicates.h"
#include "dataset/range_note.h"
#include "dataset/scheduler.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum {
    /* The JDK ends a chunk soon after 12 MB, unless its pools are large. */
    LARGE_CHUNK_BYTES = 14 << 20
};

typedef struct {
    jfr_reader *reader;
    bool was_opened;
    uint64_t position_bytes;
} file_state;

typedef struct {
    work_item link;
    jfr_chunk *chunk; /* NULL where the reader had only a failure to give. */
    scanned_chunk scanned;
    uint64_t input_bytes;
    bool ends_input;
    bool is_other_file; /* Such as a README beside the recordings. */
    jfr_error unreadable, visitor_failure;
    void *results[];
} scan_item;

typedef struct {
    jfr_dataset *dataset;
    const jfr_visitor *visitors;
    size_t visitor_count;
    bool is_repeat;
    file_state *states;
    atomic_bool out_of_memory;

    pthread_mutex_t duplicates_lock; /* Changed only while finishing, but workers look too. */
    duplicate_table duplicates;

    uint64_t done_bytes, chunk_count, duplicate_count;
    /* Until a chunk is read, for it may turn out to be the scan's failure. */
    jfr_error held_damage;
    uint64_t other_file_count;
    jfr_error first_other_file;
    jfr_error failure;
} scanner;

static work_item *produce(void *context, size_t queue)
{
    scanner *run = context;
    file_state *state = &run->states[queue];
    const input_file *file = &run->dataset->files.list.items[queue];
    if (state->was_opened && !state->reader)
        return NULL;
    scan_item *item = calloc(1, sizeof *item + run->visitor_count * sizeof *item->results);
    if (!item) {
        run->out_of_memory = true;
        return NULL;
    }
    item->scanned.view = (jfr_dataset_chunk){.input = file->input, .file = queue};
    if (!state->was_opened) {
        state->was_opened = true;
        if (input_file_open(file, &state->reader, &item->unreadable) != JFR_OK)
            return &item->link;
    }
    if (jfr_reader_next(state->reader, &item->chunk, &item->unreadable) == JFR_END) {
        jfr_reader_close(state->reader);
        state->reader = NULL;
        free(item);
        return NULL;
    }
    item->link.is_large =
        item->chunk && jfr_chunk_get_info(item->chunk)->size_bytes > LARGE_CHUNK_BYTES;
    const char *entry = jfr_reader_entry(state->reader);
    entry = entry ? entry : file->is_listed ? file->source.path : NULL;
    /* The name must agree, since an app.jfr that holds a server's error page is a lost recording.
     */
    item->is_other_file = !item->chunk && item->unreadable.status == JFR_NOT_JFR && entry &&
                          !has_recording_name(entry);
    uint64_t position = jfr_reader_position(state->reader);
    item->input_bytes = position - state->position_bytes;
    item->ends_input = queue + 1 == run->dataset->files.list.count && position == file->size_bytes;
    state->position_bytes = position;
    return &item->link;
}

static void release_results(const scanner *run, scan_item *item)
{
    for (size_t at = 0; at < run->visitor_count; at++) {
        if (item->results[at] && run->visitors[at].release)
            run->visitors[at].release(run->visitors[at].context, item->results[at]);
        item->results[at] = NULL;
    }
    chunk_context_free(&item->scanned.context);
}

static void release(void *context, work_item *link)
{
    scan_item *item = (scan_item *)link;
    release_results(context, item);
    jfr_chunk_free(item->chunk);
    free(item);
}

static void visit(const scanner *run, scan_item *item, size_t from_bytes, unsigned worker)
{
    item->scanned.view.events = jfr_chunk_events_between(item->chunk, from_bytes, SIZE_MAX);
    item->scanned.context.from_ns = run->dataset->from_ns;
    item->scanned.context.to_ns = run->dataset->to_ns;
    jfr_status status = JFR_OK;
    for (size_t at = 0; at < run->visitor_count && status == JFR_OK; at++) {
        const jfr_visitor *visitor = &run->visitors[at];
        if (visitor->work)
            status = visitor->work(visitor->context, &item->scanned.view, worker,
                                   &item->results[at], &item->visitor_failure);
    }
    if (status == JFR_OK)
        status = chunk_context_find(&item->scanned.view, NULL, &item->visitor_failure);
    item->visitor_failure.status = status;
}

static bool adds_nothing(const seen_chunk *seen, const jfr_chunk_info *info)
{
    return seen && seen->size_bytes == info->size_bytes;
}

static void work(void *context, work_item *link, unsigned worker, bool is_alone)
{
    scanner *run = context;
    scan_item *item = (scan_item *)link;
    if (!item->chunk)
        return;
    const jfr_chunk_info *info = jfr_chunk_get_info(item->chunk);
    pthread_mutex_lock(&run->duplicates_lock);
    bool is_duplicate = adds_nothing(duplicates_find(&run->duplicates, info), info);
    pthread_mutex_unlock(&run->duplicates_lock);
    item->scanned.view.spare_jobs = is_alone && item->ends_input ? run->dataset->jobs - 1 : 0;
    if (is_duplicate || jfr_chunk_load_parallel(item->chunk, item->scanned.view.spare_jobs + 1,
                                                &item->unreadable) != JFR_OK)
        return;
    item->scanned.view.chunk = item->chunk;
    item->scanned.view.start_ns = info->start_ns;
    item->scanned.view.end_ns = find_chunk_end_ns(item->chunk);
    visit(run, item, 0, worker);
}

static void flush_held_damage(scanner *run)
{
    if (run->held_damage.status != JFR_OK)
        diagnose_damage(&run->dataset->listener, "damaged-input", NULL, "%s",
                        run->held_damage.message);
    run->held_damage.status = JFR_OK;
}

static jfr_status report_damage(scanner *run, const jfr_error *damage)
{
    if (damage->status == JFR_NOMEM)
        return jfr_error_copy(&run->failure, damage);
    flush_held_damage(run);
    jfr_error_copy(&run->held_damage, damage);
    if (run->chunk_count > 0)
        flush_held_damage(run);
    return JFR_OK;
}

static jfr_status merge(scanner *run, scan_item *item, const seen_chunk *shorter)
{
    JFR_TRY(jfr_error_copy(&run->failure, &item->visitor_failure));
    flush_held_damage(run);
    run->chunk_count++;
    jfr_dataset_chunk *view = &item->scanned.view;
    if (run->chunk_count == 1)
        run->dataset->zone_offset_seconds = zone_offset_seconds(jfr_chunk_schema(item->chunk));
    self_check_merge(&run->dataset->check, &item->scanned.context.check);
    view->settings = item->scanned.context.settings.items;
    view->setting_count = item->scanned.context.settings.count;
    uint32_t stream = view->stream = streams_place(&run->dataset->streams, view);
    if (shorter)
        run->duplicate_count++;
    pthread_mutex_lock(&run->duplicates_lock);
    bool remembered =
        run->dataset->keep_duplicates || duplicates_remember(&run->duplicates, item->chunk, stream);
    pthread_mutex_unlock(&run->duplicates_lock);
    if (stream == UINT32_MAX || !remembered)
        return jfr_fail_nomem(&run->failure);

    jfr_status status = JFR_OK;
    for (size_t at = 0; at < run->visitor_count && status == JFR_OK; at++) {
        const jfr_visitor *visitor = &run->visitors[at];
        status =
            visitor->merge(visitor->context, &item->scanned.view, item->results[at], &run->failure);
    }
    jfr_error damage;
    if ((status == JFR_OK || status == JFR_END) && jfr_chunk_damage(item->chunk, &damage) != JFR_OK)
        JFR_TRY(report_damage(run, &damage));
    return status;
}

static jfr_status finish_duplicate(scanner *run, scan_item *item, const seen_chunk *seen,
                                   unsigned worker)
{
    const jfr_chunk_info *info = jfr_chunk_get_info(item->chunk);
    streams_resume(&run->dataset->streams, seen->stream, item->scanned.view.file);
    if (info->size_bytes > seen->size_bytes && item->scanned.view.chunk &&
        duplicates_is_extension(seen, item->chunk)) {
        release_results(run, item);
        visit(run, item, seen->size_bytes, worker);
        return merge(run, item, seen);
    }
    if (info->size_bytes > seen->size_bytes && item->unreadable.status != JFR_OK)
        return report_damage(run, &item->unreadable);
    run->duplicate_count++;
    if (info->duration_ns > seen->duration_ns && info->size_bytes != seen->size_bytes)
        diagnose_chunk_damage(
            &run->dataset->listener, item->chunk,
            "begins as one read before but lasts longer and is stored differently; it "
            "is left out. Name this input first to keep it");
    return JFR_OK;
}

static bool finish(void *context, work_item *link, unsigned worker)
{
    scanner *run = context;
    scan_item *item = (scan_item *)link;
    const seen_chunk *seen =
        item->chunk ? duplicates_find(&run->duplicates, jfr_chunk_get_info(item->chunk)) : NULL;
    jfr_status status = JFR_OK;
    if (seen)
        status = finish_duplicate(run, item, seen, worker);
    else if (item->scanned.view.chunk)
        status = merge(run, item, NULL);
    else if (!item->is_other_file)
        status = report_damage(run, &item->unreadable);
    else if (run->other_file_count++ == 0)
        run->first_other_file = item->unreadable;
    run->failure.status = status;
    run->done_bytes += item->input_bytes;
    progress_send(&run->dataset->listener, run->done_bytes, run->dataset->files.total_bytes);
    return status == JFR_OK;
}

/* False when memory runs out. */
static bool describe_processes(jfr_dataset *dataset)
{
    if (!streams_find_processes(&dataset->streams))
        return false;
    dataset->span = (time_span){INT64_MAX, INT64_MIN};
    JFR_VEC_FOR_EACH (process, &dataset->streams.processes) {
        const jvm_identity *jvm = &process->jvm;
        dataset->span.start_ns = JFR_MIN(dataset->span.start_ns, process->start_ns);
        dataset->span.end_ns = JFR_MAX(dataset->span.end_ns, process->end_ns);
        if (!jfr_vec_push(&dataset->public_processes,
                          (jfr_process){jvm->pid, jvm->start_ms, jvm->name, jvm->version,
                                        process->start_ns, process->end_ns}))
            return false;
    }
    return true;
}

static jfr_status conclude(scanner *run, jfr_error *err)
{
    if (run->out_of_memory)
        return jfr_fail_nomem(err);
    if (run->failure.status != JFR_OK && run->failure.status != JFR_END)
        return jfr_error_copy(err, &run->failure);
    if (run->chunk_count == 0 && run->held_damage.status != JFR_OK)
        return jfr_error_copy(err, &run->held_damage);
    if (run->chunk_count == 0 && run->other_file_count == 1)
        return jfr_error_copy(err, &run->first_other_file);
    if (run->chunk_count == 0 && run->other_file_count > 1)
        return jfr_fail(err, JFR_NOT_JFR, "none of %" PRIu64 " files is a recording; %s",
                        run->other_file_count, run->first_other_file.message);
    if (run->chunk_count == 0)
        return jfr_fail(err, JFR_NOT_JFR, "the input holds no chunk");
    if (run->other_file_count > 0)
        diagnose_note(&run->dataset->listener, "passed-over",
                      "passed over %" PRIu64 " other file%s %s", run->other_file_count,
                      run->other_file_count == 1 ? "," : "s, first", run->first_other_file.message);
    if (run->duplicate_count > 0)
        diagnose_note(&run->dataset->listener, "duplicate-chunks",
                      "%" PRIu64
                      " duplicate chunk%s, as in successive dumps of one recording, counted once",
                      run->duplicate_count, run->duplicate_count == 1 ? " was" : "s were");
    if (!describe_processes(run->dataset))
        return jfr_fail_nomem(err);
    /* A scan that ended early has not seen the whole span. */
    if (run->failure.status == JFR_OK && !run->is_repeat)
        note_bounds_outside(run->dataset);
    return JFR_OK;
}

jfr_status jfr_dataset_scan(jfr_dataset *dataset, const jfr_visitor *visitors, size_t count,
                            jfr_error *err)
{
    if (dataset->was_scanned && dataset->files.has_pipe)
        return jfr_fail(err, JFR_INVALID,
                        "a pipe can be scanned twice only with JFR_DATASET_RESCAN");
    bool is_repeat = dataset->was_scanned;
    dataset->was_scanned = true;
    streams_free(&dataset->streams);
    dataset->public_processes.count = 0;
    dataset->check = (self_check){0};

    size_t file_count = dataset->files.list.count;
    scanner run = {.dataset = dataset,
                   .is_repeat = is_repeat,
                   .visitors = visitors,
                   .visitor_count = count,
                   .states = calloc(file_count + 1, sizeof *run.states),
                   .duplicates_lock = PTHREAD_MUTEX_INITIALIZER};
    work_steps steps = {produce, work, finish, release, &run};
    if (!run.states || !run_in_order(&steps, file_count, dataset->jobs))
        run.out_of_memory = true;
    jfr_status status = conclude(&run, err);
    for (size_t at = 0; run.states && at < file_count; at++)
        jfr_reader_close(run.states[at].reader);
    free(run.states);
    duplicates_free(&run.duplicates);
    return status;
}
