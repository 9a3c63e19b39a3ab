#include "agent/recording/lifecycle.h"

#define MIB ((size_t)1 << 20)
#define FLUSH_NS (AGENT_SECOND / 2)
/* For a recording thread that has nothing else to wake for. */
#define LATEST_FLUSH_NS AGENT_SECOND
#define SWEEP_NS (10 * AGENT_SECOND)

#define MAX_CLASS_BYTES (16 * MIB)
#define MAX_METHOD_BYTES (64 * MIB)
#define MAX_THREAD_BYTES (32 * MIB)
#define MAX_TRACE_BYTES (32 * MIB)
#define MAX_QUEUE_BYTES (16 * MIB)
#define MAX_CHUNK_MEMORY (64 * MIB)

const agent_options *agent_recording_options(const agent_recording *recording)
{
    return &recording->options;
}

JNIEnv *agent_recording_jni(const agent_recording *recording)
{
    return recording->jni;
}

static jfr_status prepare(agent_recording *recording, jfr_error *err)
{
    agent_queue_init(&recording->posted, MAX_QUEUE_BYTES);
    if (!agent_classes_init(&recording->classes, MAX_CLASS_BYTES) ||
        !agent_table_init(&recording->methods, MAX_METHOD_BYTES, NULL) ||
        !agent_table_init(&recording->java_threads, MAX_THREAD_BYTES, NULL) ||
        !agent_threads_init(&recording->os_threads, MAX_THREAD_BYTES) ||
        !agent_repository_init(&recording->traces, MAX_TRACE_BYTES))
        return jfr_fail_nomem(err);
    return agent_destination_claim(&recording->destination, &recording->options, err);
}

jfr_status agent_recording_new(agent_recording **out, const agent_options *options, jfr_error *err)
{
    agent_recording *recording = calloc(1, sizeof *recording);
    *out = NULL;
    if (!recording)
        return jfr_fail_nomem(err);
    agent_take_lost(NULL, NULL);
    recording->options = *options;
    recording->seed = jfr_hash_seed();
    recording->destination.file.descriptor = -1;
    recording->jdk_chunks.source = recording->jdk_chunks.lead = -1;
    recording->swept_at = agent_now();
    jfr_status status = prepare(recording, err);
    if (status == JFR_OK)
        *out = recording;
    else
        agent_recording_free(recording);
    return status;
}

/* After the writer has passed on all that it had. */
static void note_saved(agent_recording *recording)
{
    if (recording->destination.file.has_missed_write)
        return;
    memset(recording->unsaved, 0, sizeof recording->unsaved);
    memset(recording->discarded, 0, sizeof recording->discarded);
}

static jfr_status flush(agent_recording *recording, jfr_error *err)
{
    JFR_TRY(jfr_error_copy(err, &recording->failure));
    int64_t now = recording->flushed_at = agent_now();
    recording->must_persist = false;
    JFR_TRY(jfr_writer_flush(recording->writer, agent_ticks_at(recording, now), err));
    if (!agent_destination_takes_whole_chunks(&recording->destination))
        note_saved(recording);
    agent_destination_prune(&recording->destination, now);
    return JFR_OK;
}

static jfr_status begin_chunk(agent_recording *recording, int64_t now, jfr_error *err)
{
    /* A thread that was stuck across a stop may bring in an entry of the recording before. */
    static uint32_t chunks_begun;
    jfr_idmap_free(&recording->methods_by_name);
    jfr_idmap_free(&recording->former_thread_ids);
    recording->former_thread_ids = recording->thread_ids;
    recording->thread_ids = (jfr_idmap){0};
    recording->chunk = ++chunks_begun;
    recording->chunk_began = now;
    recording->described = AGENT_DESCRIBED_NOTHING;
    recording->memory_at_chunk_start = jfr_writer_get_totals(recording->writer).memory_bytes;
    agent_jdk_chunks *jdk = &recording->jdk_chunks;
    JFR_TRY(agent_jdk_chunks_insert(jdk, &jdk->lead, &recording->destination, err));
    agent_destination_begin_chunk(&recording->destination, now);
    agent_write_settings(recording);
    agent_write_discarded(recording);
    agent_describe_process(recording, false);
    return flush(recording, err);
}

static jfr_status refuse_chunk(void *context, const void *data, size_t size, jfr_error *err)
{
    (void)context, (void)data, (void)size;
    return jfr_fail(err, JFR_IO, "the recording has no file");
}

/* The JDK's tools keep pools, filters and counts by a type's id from chunk to chunk. So beside the
 * JDK's chunks our types need ids that it does not use, and those count the classes it has loaded.
 * These are the highest that fit three bytes. */
static jfr_status declare_types(agent_recording *recording, jfr_error *err)
{
    jfr_type_spec specs[AGENT_TYPE_COUNT];
    for (jfr_writer_type at = 0; at < AGENT_TYPE_COUNT; at++) {
        specs[at] = agent_schema[at];
        if (recording->options.jfrsync[0])
            specs[at].id = (1 << 21) - AGENT_TYPE_COUNT + at;
    }
    return jfr_writer_declare(recording->writer, specs, AGENT_TYPE_COUNT, recording->types, err);
}

jfr_status agent_recording_open(agent_recording *recording, int64_t began, jfr_error *err)
{
    int64_t rate = recording->clock.ticks_per_second;
    jfr_writer_opts opts =
        JFR_WRITER_OPTS(.start_ns = agent_read_clock(CLOCK_REALTIME) - (agent_now() - began),
                        .start_ticks = agent_ticks_at(recording, began),
                        .ticks_per_second = rate ? rate : AGENT_SECOND);
    JFR_TRY(jfr_writer_open_sink(&recording->writer, refuse_chunk, NULL, &opts, err));
    JFR_TRY(declare_types(recording, err));
    /* Last, so that any other failure leaves what the file held. */
    JFR_TRY(jfr_writer_status(recording->writer, err));
    JFR_TRY(agent_destination_open(&recording->destination, recording->writer, err));
    bool follows_others = recording->destination.file.size > 0;
    JFR_TRY(begin_chunk(recording, began, err));
    agent_destination_confirm(&recording->destination);
    /* The JDK's parser gives an id the meaning that it had in the chunk before, so a chunk with no
     * constants goes between the earlier recording's ids and ours. */
    return follows_others ? agent_recording_rotate(recording, err) : JFR_OK;
}

static bool is_crowded(const agent_table *table)
{
    return table->bytes > table->max_bytes / 2;
}

static void sweep_if(agent_table *table, bool due)
{
    if (is_crowded(table))
        agent_table_sweep(table, AGENT_SWEEP_ALL, NULL);
    else if (due)
        agent_table_sweep(table, AGENT_SWEEP_IDLE, NULL);
}

void agent_recording_tend(agent_recording *recording)
{
    agent_drain_queued(recording);
    agent_write_losses(recording);
    agent_describe_process(recording, false);
    int64_t now = agent_now();
    bool due = now - recording->swept_at >= SWEEP_NS;
    if (due)
        recording->swept_at = now;
    sweep_if(&recording->traces,
             due || is_crowded(&recording->methods) || is_crowded(&recording->classes));
    sweep_if(&recording->methods, due);
    sweep_if(&recording->classes, due);
    sweep_if(&recording->java_threads, due);
    if (due || is_crowded(&recording->os_threads))
        agent_sweep_os_threads(recording);
}

bool agent_recording_chunk_is_due(const agent_recording *recording, int64_t now)
{
    jfr_writer_totals totals = jfr_writer_get_totals(recording->writer);
    return now - recording->chunk_began >= recording->options.chunk_ns ||
           totals.chunk_bytes >= (uint64_t)recording->options.chunk_bytes ||
           totals.memory_bytes >= recording->memory_at_chunk_start + MAX_CHUNK_MEMORY ||
           (recording->must_persist &&
            agent_destination_takes_whole_chunks(&recording->destination));
}

int64_t agent_recording_next_duty(const agent_recording *recording, int64_t now)
{
    int64_t flush_at = recording->flushed_at + LATEST_FLUSH_NS;
    return JFR_MIN(flush_at > now ? flush_at : now + LATEST_FLUSH_NS,
                   recording->chunk_began + recording->options.chunk_ns);
}

jfr_status agent_recording_flush_if_due(agent_recording *recording, int64_t now, jfr_error *err)
{
    uint64_t pending = jfr_writer_get_totals(recording->writer).pending_bytes;
    bool due = recording->must_persist || pending >= MIB ||
               (pending > 0 && now - recording->flushed_at >= FLUSH_NS);
    return due ? flush(recording, err) : JFR_OK;
}

static jfr_status end_chunk(agent_recording *recording, int64_t now, jfr_error *err)
{
    JFR_TRY(jfr_error_copy(err, &recording->failure));
    agent_write_losses(recording);
    agent_describe_process(recording, true);
    JFR_TRY(jfr_writer_rotate(recording->writer, agent_ticks_at(recording, now), err));
    note_saved(recording);
    agent_jdk_chunks *jdk = &recording->jdk_chunks;
    return agent_jdk_chunks_insert(jdk, &jdk->source, &recording->destination, err);
}

jfr_status agent_recording_rotate(agent_recording *recording, jfr_error *err)
{
    int64_t now = agent_now();
    JFR_TRY(end_chunk(recording, now, err));
    return begin_chunk(recording, now, err);
}

jfr_status agent_recording_switch(agent_recording *recording, agent_next_file *next, jfr_error *err)
{
    agent_destination *destination = &recording->destination;
    int64_t now = agent_now();
    bool was_full = agent_destination_is_full(destination);
    jfr_status status = next->takes_chunk_along ? JFR_OK : end_chunk(recording, now, err);
    /* If the last write has found the disk full, the pause begins here. */
    if (status != JFR_OK || agent_destination_is_full(destination) != was_full) {
        agent_file_release(&next->file);
        return status == JFR_OK ? begin_chunk(recording, now, err) : status;
    }
    for (size_t type = 0; was_full && type < AGENT_TYPE_COUNT; type++) {
        recording->discarded[type] += recording->unsaved[type];
        recording->unsaved[type] = 0;
    }
    JFR_TRY(agent_destination_switch(destination, next,
                                     next->takes_chunk_along ? recording->chunk_began : now, err));
    if (next->takes_chunk_along)
        JFR_TRY(end_chunk(recording, now, err));
    return begin_chunk(recording, now, err);
}

jfr_status agent_recording_close(agent_recording *recording, jfr_error *err)
{
    int64_t now = agent_now();
    JFR_TRY(end_chunk(recording, now, err));
    jfr_writer *writer = recording->writer;
    recording->writer = NULL;
    JFR_TRY(jfr_writer_close(writer, agent_ticks_at(recording, now), err));
    return agent_destination_close(&recording->destination, err);
}

void agent_recording_free(agent_recording *recording)
{
    jfr_writer_abandon(recording->writer);
    agent_destination_free(&recording->destination);
    agent_jdk_chunks_free(&recording->jdk_chunks);
    agent_queue_free(&recording->posted);
    agent_table_free(&recording->traces);
    agent_table_free(&recording->methods);
    agent_table_free(&recording->classes);
    agent_table_free(&recording->java_threads);
    agent_table_free(&recording->os_threads);
    jfr_idmap_free(&recording->methods_by_name);
    jfr_idmap_free(&recording->thread_ids);
    jfr_idmap_free(&recording->former_thread_ids);
    jfr_vec_free(&recording->frames);
    jfr_vec_free(&recording->args);
    jfr_buffer_free(&recording->label_text);
    free(recording);
}
