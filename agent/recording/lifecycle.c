/* A recording from its first chunk to its last, and the bounds on its memory. */
#include "agent/recording/state.h"
#include "base/compress.h"
#include "writer/destination.h"

#include <errno.h>
#include <unistd.h>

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
    JFR_TRY(agent_file_anchor(recording->options.file, err));
    return agent_file_claim(&recording->file, recording->options.file, 0, err);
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
    recording->file.descriptor = -1;
    recording->chunk_began = recording->swept_at = agent_now();
    jfr_status status = prepare(recording, err);
    if (status == JFR_OK)
        *out = recording;
    else
        agent_recording_free(recording);
    return status;
}

static jfr_status flush(agent_recording *recording, jfr_error *err)
{
    JFR_TRY(jfr_error_copy(err, &recording->failure));
    recording->flushed_at = agent_now();
    recording->must_persist = false;
    return jfr_writer_flush(recording->writer, recording->flushed_at, err);
}

static jfr_status begin_chunk(agent_recording *recording, int64_t now, jfr_error *err)
{
    /* A thread that was stuck across a stop may bring in an entry of the recording before. */
    static uint32_t chunks_begun;
    agent_method_ids_begin_chunk(&recording->method_ids);
    jfr_idmap_free(&recording->methods_by_name);
    jfr_idmap_free(&recording->stack_ids);
    jfr_idmap_free(&recording->former_thread_ids);
    recording->former_thread_ids = recording->thread_ids;
    recording->thread_ids = (jfr_idmap){0};
    recording->chunk = ++chunks_begun;
    recording->chunk_began = now;
    recording->described = AGENT_DESCRIBED_NOTHING;
    recording->memory_at_chunk_start = jfr_writer_get_totals(recording->writer).memory_bytes;
    agent_write_settings(recording);
    agent_describe_process(recording, false);
    return flush(recording, err);
}

static jfr_status refuse_chunk(void *context, const void *data, size_t size, jfr_error *err)
{
    (void)context, (void)data, (void)size;
    return jfr_fail(err, JFR_IO, "the recording has no file");
}

static jfr_status lend_file(agent_recording *recording, jfr_error *err)
{
    agent_file *file = &recording->file;
    return jfr_writer_borrow_file(recording->writer, file->path, S_ISREG(file->identity.st_mode),
                                  agent_file_fd_for_write, file, err);
}

jfr_status agent_recording_open(agent_recording *recording, jfr_error *err)
{
    int64_t began = recording->chunk_began;
    jfr_writer_opts opts =
        JFR_WRITER_OPTS(.start_ns = agent_read_clock(CLOCK_REALTIME) - (agent_now() - began),
                        .start_ticks = began, .ticks_per_second = AGENT_SECOND);
    JFR_TRY(jfr_writer_open_sink(&recording->writer, refuse_chunk, NULL, &opts, err));
    JFR_TRY(lend_file(recording, err));
    JFR_TRY(jfr_writer_declare(recording->writer, agent_schema, AGENT_TYPE_COUNT, recording->types,
                               err));
    /* A heap profile may write all its stacks at once, so its first methods are the best guess. */
    if (agent_options_walk_natively(&recording->options))
        agent_method_ids_reserve(&recording->method_ids, recording->writer,
                                 recording->options.interval_ns);
    /* Last, so that any other failure leaves what the file held. */
    JFR_TRY(jfr_writer_status(recording->writer, err));
    JFR_TRY(agent_file_empty(&recording->file, err));
    JFR_TRY(begin_chunk(recording, began, err));
    /* Some file systems in user space report neither sizes nor inodes faithfully. */
    if (agent_file_check(&recording->file) != AGENT_FILE_INTACT)
        recording->file.trusts_size = recording->file.watches_path = false;
    recording->file.unused = false;
    return JFR_OK;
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

static bool takes_whole_chunks(const agent_file *file)
{
    return !S_ISREG(file->identity.st_mode) || jfr_codec_of_name(file->path) != JFR_CODEC_NONE;
}

bool agent_recording_chunk_is_due(const agent_recording *recording, int64_t now)
{
    jfr_writer_totals totals = jfr_writer_get_totals(recording->writer);
    return now - recording->chunk_began >= recording->options.chunk_ns ||
           totals.chunk_bytes >= (uint64_t)recording->options.chunk_bytes ||
           totals.memory_bytes >= recording->memory_at_chunk_start + MAX_CHUNK_MEMORY ||
           (recording->must_persist && takes_whole_chunks(&recording->file));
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
    return jfr_writer_rotate(recording->writer, now, err);
}

jfr_status agent_recording_rotate(agent_recording *recording, uint64_t *whole_bytes, jfr_error *err)
{
    int64_t now = agent_now();
    JFR_TRY(end_chunk(recording, now, err));
    if (whole_bytes)
        *whole_bytes = jfr_writer_get_totals(recording->writer).written_bytes;
    return begin_chunk(recording, now, err);
}

/* `next` is claimed, and may be the file in use if that has been emptied. A chunk that is still
 * whole in memory can be taken along. */
static jfr_status switch_file(agent_recording *recording, agent_file *next, bool takes_chunk_along,
                              jfr_error *err)
{
    agent_file *file = &recording->file;
    int64_t now = agent_now();
    jfr_status status = takes_chunk_along ? JFR_OK : end_chunk(recording, now, err);
    if (next != file) {
        if (status == JFR_OK)
            status = agent_file_empty(next, err);
        if (status == JFR_OK && !agent_file_release(file))
            status = jfr_fail_os(err, errno, "cannot write %s", file->path);
        if (status != JFR_OK) {
            agent_file_release(next);
            return status;
        }
        next->trusts_size &= file->trusts_size;
        next->watches_path &= file->trusts_size;
        *file = *next;
    }
    JFR_TRY(status);
    file->unused = file->has_missed_write = false;
    file->size = 0;
    (void)lseek(agent_descriptor_fd(file->descriptor), 0, SEEK_SET);
    JFR_TRY(lend_file(recording, err));
    if (takes_chunk_along)
        JFR_TRY(end_chunk(recording, now, err));
    return begin_chunk(recording, now, err);
}

jfr_status agent_recording_next_file(agent_recording *recording, jfr_error *err)
{
    agent_file next;
    JFR_TRY(agent_file_claim(&next, recording->options.file, recording->file.number + 1, err));
    recording->interruption = AGENT_FILE_INTACT;
    return switch_file(recording, &next, false, err);
}

agent_file_state agent_recording_check_file(agent_recording *recording, bool at_once)
{
    int64_t now = agent_now();
    if (!at_once && !recording->file.has_missed_write &&
        now - recording->file_checked_at < FLUSH_NS)
        return AGENT_FILE_INTACT;
    recording->file_checked_at = now;
    return agent_file_check(&recording->file);
}

jfr_status agent_recording_resume(agent_recording *recording, agent_file_state state,
                                  jfr_error *err)
{
    agent_file *file = &recording->file, successor, *next = file;
    const char *cause = agent_file_state_text(state);
    if (!S_ISREG(file->identity.st_mode))
        return jfr_fail(err, JFR_IO, "%s was %s", file->path, cause);
    if (state != AGENT_FILE_EMPTIED) {
        next = &successor;
        jfr_status status = agent_file_claim_successor(next, file, err);
        if (status != JFR_OK && state == AGENT_FILE_MOVED) {
            agent_file_follow(file);
            return agent_recording_rotate(recording, NULL, err);
        }
        if (status != JFR_OK) {
            jfr_error_prefix(err, "%s was %s", file->path, cause);
            return status;
        }
    }
    bool takes_chunk_along = state != AGENT_FILE_MOVED && takes_whole_chunks(file);
    recording->interruption = state;
    recording->resumed_at = takes_chunk_along ? recording->chunk_began : agent_now();
    return switch_file(recording, next, takes_chunk_along, err);
}

jfr_status agent_recording_close(agent_recording *recording, jfr_error *err)
{
    agent_file *file = &recording->file;
    JFR_TRY(jfr_error_copy(err, &recording->failure));
    agent_write_losses(recording);
    agent_describe_process(recording, true);
    jfr_writer *writer = recording->writer;
    recording->writer = NULL;
    JFR_TRY(jfr_writer_close(writer, agent_now(), err));
    agent_file_state state = agent_file_check(file);
    if (state != AGENT_FILE_INTACT)
        return jfr_fail(err, JFR_IO, "%s was %s as the recording ended", file->path,
                        agent_file_state_text(state));
    return agent_file_release(file) ? JFR_OK
                                    : jfr_fail_os(err, errno, "cannot write %s", file->path);
}

void agent_recording_free(agent_recording *recording)
{
    jfr_writer_abandon(recording->writer);
    agent_file_release(&recording->file);
    agent_queue_free(&recording->posted);
    agent_table_free(&recording->traces);
    agent_table_free(&recording->methods);
    agent_table_free(&recording->classes);
    agent_table_free(&recording->java_threads);
    agent_table_free(&recording->os_threads);
    jfr_idmap_free(&recording->methods_by_name);
    jfr_idmap_free(&recording->stack_ids);
    agent_method_ids_free(&recording->method_ids);
    jfr_idmap_free(&recording->thread_ids);
    jfr_idmap_free(&recording->former_thread_ids);
    jfr_vec_free(&recording->frames);
    jfr_vec_free(&recording->args);
    free(recording);
}
