#include "dataset/scan.h"

#include "dataset/chunk_damage.h"
#include "dataset/duplicates.h"
#include "dataset/inputs.h"
#include "dataset/scheduler.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

typedef struct {
    jfr_reader *reader;
    bool was_opened;
    uint64_t position_bytes;
} file_state;

typedef struct {
    work_item link;
    jfr_chunk *chunk; /* NULL where the reader had only a failure to give. */
    scan_chunk view;
    jvm_identity jvm;
    uint64_t input_bytes;
    bool ends_input;
    jfr_error unreadable, visitor_failure;
    void *results[];
} scan_item;

typedef struct {
    const scan_options *options;
    const scan_visitor *visitors;
    size_t visitor_count;
    stream_table *streams;
    input_files files;
    file_state *states;
    atomic_bool out_of_memory;

    pthread_mutex_t duplicates_lock; /* Changed only while finishing, but workers look too. */
    duplicate_table duplicates;

    uint64_t done_bytes, chunk_count, duplicate_count;
    /* Until a chunk is read, for it may turn out to be the scan's failure. */
    jfr_error held_damage;
    jfr_error failure;
} scanner;

static work_item *produce(void *context, size_t queue)
{
    scanner *run = context;
    file_state *state = &run->states[queue];
    const input_file *file = &run->files.list.items[queue];
    if (state->was_opened && !state->reader)
        return NULL;
    scan_item *item = calloc(1, sizeof *item + run->visitor_count * sizeof *item->results);
    if (!item) {
        run->out_of_memory = true;
        return NULL;
    }
    item->view = (scan_chunk){.input = file->input, .file = queue};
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
    uint64_t position = jfr_reader_position(state->reader);
    item->input_bytes = position - state->position_bytes;
    item->ends_input = queue + 1 == run->files.list.count && position == file->size_bytes;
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
    item->view.events = jfr_chunk_events_between(item->chunk, from_bytes, SIZE_MAX);
    jfr_status status = JFR_OK;
    for (size_t at = 0; at < run->visitor_count && status == JFR_OK; at++) {
        const scan_visitor *visitor = &run->visitors[at];
        if (visitor->work)
            status = visitor->work(visitor->context, &item->view, worker, &item->results[at],
                                   &item->visitor_failure);
    }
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
    item->view.spare_jobs = is_alone && item->ends_input ? run->options->jobs - 1 : 0;
    if (is_duplicate || jfr_chunk_load_parallel(item->chunk, item->view.spare_jobs + 1,
                                                &item->unreadable) != JFR_OK)
        return;
    /* Clocks alone could join one file to the next though they are of two JVMs. */
    if (info->index == 0 && run->files.list.count > 1)
        item->jvm = jvm_identity_in(item->chunk);
    item->view.chunk = item->chunk;
    visit(run, item, 0, worker);
}

static void say_held_damage(scanner *run)
{
    if (run->held_damage.status != JFR_OK)
        say(&run->options->messages, MESSAGE_DAMAGE, "%s", run->held_damage.message);
    run->held_damage.status = JFR_OK;
}

static jfr_status report_damage(scanner *run, const jfr_error *damage)
{
    if (damage->status == JFR_NOMEM)
        return jfr_error_copy(&run->failure, damage);
    say_held_damage(run);
    jfr_error_copy(&run->held_damage, damage);
    if (run->chunk_count > 0)
        say_held_damage(run);
    return JFR_OK;
}

static jfr_status merge(scanner *run, scan_item *item, const seen_chunk *shorter)
{
    JFR_TRY(jfr_error_copy(&run->failure, &item->visitor_failure));
    say_held_damage(run);
    run->chunk_count++;
    uint32_t stream = item->view.stream =
        streams_place(run->streams, item->chunk, &item->jvm, item->view.file);
    if (shorter)
        run->duplicate_count++;
    pthread_mutex_lock(&run->duplicates_lock);
    bool remembered =
        run->options->keep_duplicates || duplicates_remember(&run->duplicates, item->chunk, stream);
    pthread_mutex_unlock(&run->duplicates_lock);
    if (stream == UINT32_MAX || !remembered)
        return jfr_fail_nomem(&run->failure);

    jfr_status status = JFR_OK;
    for (size_t at = 0; at < run->visitor_count && status == JFR_OK; at++) {
        const scan_visitor *visitor = &run->visitors[at];
        status = visitor->merge(visitor->context, &item->view, item->results[at], &run->failure);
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
    streams_resume(run->streams, seen->stream, item->view.file);
    if (info->size_bytes > seen->size_bytes && item->view.chunk &&
        duplicates_is_extension(seen, item->chunk)) {
        release_results(run, item);
        visit(run, item, seen->size_bytes, worker);
        return merge(run, item, seen);
    }
    if (info->size_bytes > seen->size_bytes && item->unreadable.status != JFR_OK)
        return report_damage(run, &item->unreadable);
    run->duplicate_count++;
    if (info->duration_ns > seen->duration_ns && info->size_bytes != seen->size_bytes)
        say_chunk_damage(&run->options->messages, item->chunk,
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
    jfr_status status = seen               ? finish_duplicate(run, item, seen, worker)
                        : item->view.chunk ? merge(run, item, NULL)
                                           : report_damage(run, &item->unreadable);
    run->failure.status = status;
    run->done_bytes += item->input_bytes;
    const message_sink *messages = &run->options->messages;
    if (messages->progress)
        messages->progress(messages->context, run->done_bytes, run->files.total_bytes);
    return status == JFR_OK;
}

static jfr_status conclude(scanner *run, jfr_error *err)
{
    if (run->out_of_memory)
        return jfr_fail_nomem(err);
    if (run->failure.status != JFR_OK && run->failure.status != JFR_END)
        return jfr_error_copy(err, &run->failure);
    if (run->chunk_count == 0 && run->held_damage.status != JFR_OK)
        return jfr_error_copy(err, &run->held_damage);
    if (run->chunk_count == 0)
        return jfr_fail(err, JFR_NOT_JFR, "the input holds no chunk");
    if (run->duplicate_count > 0)
        say(&run->options->messages, MESSAGE_NOTE,
            "%" PRIu64 " duplicate chunk%s, as in successive dumps of one recording, counted once; "
            "--keep-duplicates counts every copy",
            run->duplicate_count, run->duplicate_count == 1 ? " was" : "s were");
    return streams_find_processes(run->streams) ? JFR_OK : jfr_fail_nomem(err);
}

jfr_status scan_run(const scan_options *options, const scan_visitor *visitors, size_t visitor_count,
                    stream_table *streams, jfr_error *err)
{
    scanner run = {.options = options,
                   .visitors = visitors,
                   .visitor_count = visitor_count,
                   .streams = streams,
                   .duplicates_lock = PTHREAD_MUTEX_INITIALIZER};
    jfr_status status = input_files_list(&run.files, options, err);
    if (status == JFR_OK) {
        work_steps steps = {produce, work, finish, release, &run};
        run.states = calloc(run.files.list.count + 1, sizeof *run.states);
        if (!run.states || !run_in_order(&steps, run.files.list.count, options->jobs))
            run.out_of_memory = true;
        status = conclude(&run, err);
    }
    for (size_t at = 0; run.states && at < run.files.list.count; at++)
        jfr_reader_close(run.states[at].reader);
    free(run.states);
    duplicates_free(&run.duplicates);
    input_files_free(&run.files);
    return status;
}
