/* The inside of a recording, for the files of this folder, the session and the heap engine. */
#ifndef JFRKIT_AGENT_RECORDING_STATE_H
#define JFRKIT_AGENT_RECORDING_STATE_H

#include "agent/recording/destination.h"
#include "agent/recording/jdk_chunks.h"
#include "agent/recording/queue.h"
#include "agent/recording/schema.h"
#include "agent/recording/traces.h"
#include "base/idmap.h"
#include "base/text.h"
#include "base/vec.h"

/* A clock that showed `ticks` when agent_now() was `time`. */
typedef struct {
    int64_t time, ticks, ticks_per_second;
} agent_tick_clock;

struct agent_recording {
    /* For all threads. */
    agent_options options;
    uint64_t seed;
    agent_table classes, methods, java_threads, os_threads;
    agent_table traces; /* Of ordinary events. */
    agent_queue posted;
    _Atomic(agent_java_walker) walker;
    _Atomic(agent_stack_key) key_of_stack;
    atomic_bool has_deep_stacks;
    _Atomic int64_t expects_renames_until;

    /* For the recording thread. */
    JNIEnv *jni;
    agent_destination destination;
    agent_jdk_chunks jdk_chunks;
    jfr_writer *writer;
    jfr_writer_type types[AGENT_TYPE_COUNT];
    jfr_error failure; /* One that the writer does not know of. */
    uint32_t chunk;    /* Never 0, and never the same twice in a process. */
    int64_t chunk_began, flushed_at, swept_at;
    agent_tick_clock clock; /* Zeroed, the file's ticks are agent_now() itself. */
    /* Samples that are not yet in the file, and those that a full disk has cost. */
    uint64_t unsaved[AGENT_TYPE_COUNT], discarded[AGENT_TYPE_COUNT];
    uint64_t memory_at_chunk_start;
    enum {
        AGENT_DESCRIBED_NOTHING,
        AGENT_DESCRIBED_PROCESS,
        AGENT_DESCRIBED_JVM,
    } described;
    bool must_persist;         /* What has been written should reach the file at once. */
    jfr_idmap methods_by_name; /* In this chunk, by a hash. */
    jfr_idmap thread_ids, former_thread_ids; /* In this chunk and the last, by a hash. */
    uint32_t spare_thread_ids;
    JFR_VEC(agent_frame) frames;
    JFR_VEC(jfr_arg) args;
    jfr_buffer label_text;
};

static inline agent_id agent_remember(const agent_recording *recording, agent_entry *entry,
                                      uint64_t id)
{
    entry->chunk = recording->chunk;
    return entry->id = (agent_id)id;
}

/* Fields in ticks take the times and durations of agent_now(). */
#define agent_write(recording, type, ...) agent_write_event(recording, type, JFR_ARGS(__VA_ARGS__))
#define agent_intern(recording, type, ...)                                                         \
    jfr_writer_intern((recording)->writer, (recording)->types[type], JFR_ARGS(__VA_ARGS__))

/* constants.c. NULL gives 0. */
agent_id agent_class_id(agent_recording *recording, agent_class *type);
agent_id agent_trace_id(agent_recording *recording, agent_trace *trace);

/* events.c */
int64_t agent_ticks_at(const agent_recording *recording, int64_t time);
void agent_write_event(agent_recording *recording, agent_type type, const jfr_arg *args,
                       size_t count);
void agent_write_discarded(agent_recording *recording);
void agent_write_losses(agent_recording *recording);

/* queued_events.c */
void agent_drain_queued(agent_recording *recording);
void agent_write_site_labels(agent_recording *recording, const agent_site *site, int64_t time);

/* settings.c */
void agent_write_settings(agent_recording *recording);
/* Once per chunk. Unless it is the last chance, it waits for the JVM to know its start time. */
void agent_describe_process(agent_recording *recording, bool last_chance);

#endif
