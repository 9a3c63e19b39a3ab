/* The inside of a recording, for the files of this folder, the session and the heap engine. */
#ifndef JFRKIT_AGENT_RECORDING_STATE_H
#define JFRKIT_AGENT_RECORDING_STATE_H

#include "agent/recording/file.h"
#include "agent/recording/method_ids.h"
#include "agent/recording/queue.h"
#include "agent/recording/schema.h"
#include "agent/recording/traces.h"
#include "base/idmap.h"
#include "base/text.h"
#include "base/vec.h"

struct agent_recording {
    /* For all threads. */
    agent_options options;
    uint64_t seed;
    agent_table classes, methods, java_threads, os_threads;
    agent_table traces; /* Of ordinary events. */
    agent_queue posted;
    _Atomic(agent_java_walker) walker;
    atomic_bool has_deep_stacks;
    _Atomic int64_t expects_renames_until;

    /* For the recording thread. */
    JNIEnv *jni;
    agent_file file;
    jfr_writer *writer;
    jfr_writer_type types[AGENT_TYPE_COUNT];
    jfr_error failure; /* One that the writer does not know of. */
    uint32_t chunk;    /* Never 0, and never the same twice in a process. */
    int64_t chunk_began, flushed_at, swept_at, file_checked_at;
    agent_file_state interruption; /* Why the file lacks the start of the recording, if it does. */
    int64_t resumed_at;
    uint64_t memory_at_chunk_start;
    enum {
        AGENT_DESCRIBED_NOTHING,
        AGENT_DESCRIBED_PROCESS,
        AGENT_DESCRIBED_JVM,
    } described;
    bool must_persist; /* What has been written should reach the file at once. */
    agent_method_ids method_ids;
    jfr_idmap methods_by_name;               /* Their slots, by a hash. */
    jfr_idmap thread_ids, former_thread_ids; /* In this chunk and the last, by a hash. */
    jfr_idmap stack_ids;                     /* In this chunk, by a hash. */
    uint32_t spare_thread_ids;
    JFR_VEC(agent_frame) frames;
    JFR_VEC(jfr_arg) args;
};

static inline agent_id agent_remember(const agent_recording *recording, agent_entry *entry,
                                      uint64_t id)
{
    entry->chunk = recording->chunk;
    return entry->id = (agent_id)id;
}

#define agent_write(recording, type, ...)                                                          \
    jfr_writer_event((recording)->writer, (recording)->types[type], JFR_ARGS(__VA_ARGS__))
#define agent_intern(recording, type, ...)                                                         \
    jfr_writer_intern((recording)->writer, (recording)->types[type], JFR_ARGS(__VA_ARGS__))

/* constants.c. NULL gives 0. */
agent_id agent_class_id(agent_recording *recording, agent_class *type);
agent_id agent_trace_id(agent_recording *recording, agent_trace *trace);

/* events.c */
void agent_write_losses(agent_recording *recording);

/* posted.c */
void agent_drain_queued(agent_recording *recording);

/* settings.c */
void agent_write_settings(agent_recording *recording);
/* Once per chunk. Unless it is the last chance, it waits for the JVM to know its start time. */
void agent_describe_process(agent_recording *recording, bool last_chance);

/* lifecycle.c */

/* Claims the file, and leaves what is in it as it is until agent_recording_open. */
jfr_status agent_recording_new(agent_recording **out, const agent_options *options, jfr_error *err);
jfr_status agent_recording_open(agent_recording *recording, jfr_error *err);

/* After the engines' drain: writes what was posted, and lets unused memory go. */
void agent_recording_tend(agent_recording *recording);
bool agent_recording_chunk_is_due(const agent_recording *recording, int64_t now);
/* When to wake at the latest, for a flush or a new chunk. */
int64_t agent_recording_next_duty(const agent_recording *recording, int64_t now);
jfr_status agent_recording_flush_if_due(agent_recording *recording, int64_t now, jfr_error *err);

/* What others have done to the file. Unless `at_once`, it looks only as often as it flushes. */
agent_file_state agent_recording_check_file(agent_recording *recording, bool at_once);

/* Ends the chunk, and goes on in a valid file. */
jfr_status agent_recording_resume(agent_recording *recording, agent_file_state state,
                                  jfr_error *err);

/* These three end the chunk. `whole_bytes`, which may be NULL, is the size of the file then. */
jfr_status agent_recording_rotate(agent_recording *recording, uint64_t *whole_bytes,
                                  jfr_error *err);
jfr_status agent_recording_next_file(agent_recording *recording, jfr_error *err);
jfr_status agent_recording_close(agent_recording *recording, jfr_error *err);

void agent_recording_free(agent_recording *recording);

#endif
