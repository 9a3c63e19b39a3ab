/* An engine takes one kind of sample. It keeps its state in statics, since a process has one
 * recording at a time and the library is never unloaded. Every hook but `wanted` may be NULL. */
#ifndef JFRKIT_AGENT_ENGINE_ENGINE_H
#define JFRKIT_AGENT_ENGINE_ENGINE_H

#include "agent/hotspot/jvm.h"
#include "agent/options.h"
#include "agent/os/log.h"
#include "agent/os/wakeup.h"
#include "agent/recording/recording.h"

typedef enum {
    AGENT_CHUNK_ROTATED,
    AGENT_CHUNK_DUMPED,
    AGENT_CHUNK_STOPPED,
} agent_chunk_end;

typedef struct {
    bool (*wanted)(const agent_options *options);
    /* It needs a drain only before each flush, or else calls agent_wake. */
    /* It needs a drain only before each flush, or else calls agent_wake. */
    bool runs_without_polling;
    bool (*polls_for_now)(void); /* An exception to that, asked before each sleep. */

    /* These run on the recording thread, one at a time. That thread blocks all signals but faults,
     * and is attached to the JVM whenever there is one: see agent_recording_jni. */

    /* Refuses what this machine or JVM cannot do, or begins to sample. It writes nothing yet.
     * After a failure no other hook is called, so it undoes its own work. */
    jfr_status (*start)(agent_recording *recording, jfr_error *err);
    /* Only for a JVM that comes after start. A failure is printed, and the engine stays on. */
    jfr_status (*jvm_arrived)(agent_recording *recording, jfr_error *err);
    /* Writes what has been sampled: every AGENT_DRAIN_NS, unless all engines run without polling
     * and there is a JVM; after agent_wake; and before end_chunk. */
    void (*drain)(agent_recording *recording);
    /* The last chance to write into this chunk. Every agent_id is void afterwards. */
    void (*end_chunk)(agent_recording *recording, agent_chunk_end why);
    /* Takes no more samples. One more drain and end_chunk follow, unless the start of another
     * engine or the file has failed. The JVM's death stops the recording while JNI still works. */
    void (*stop)(agent_recording *recording);
    /* The last call, after the gate has emptied. */
    void (*release)(agent_recording *recording);

    /* These run on the Java thread concerned, inside the gate, in a recording that walks natively.
     * A thread that comes during `start` can be missed by them, so `opened` follows, on the
     * recording thread: the place to list those that exist. It also follows jvm_arrived. */
    void (*thread_started)(JNIEnv *jni, jthread thread);
    void (*thread_ended)(JNIEnv *jni, jthread thread);
    void (*opened)(agent_recording *recording);

    /* On every engine, wanted or not, in the child of a fork. There is no recording then, and only
     * signal-safe calls work. */
    void (*forked)(void);
} agent_engine;

#define AGENT_DRAIN_NS (50 * AGENT_MILLISECOND)

/* They start in this order and stop in the reverse. The build leaves out those that the processor
 * does not support, which makes their addresses NULL. */
#define AGENT_OPTIONAL __attribute__((weak, visibility("hidden")))
extern const agent_engine agent_walker_engine AGENT_OPTIONAL;
extern const agent_engine agent_cpu_engine AGENT_OPTIONAL;
extern const agent_engine agent_wall_engine AGENT_OPTIONAL;
extern const agent_engine agent_lock_engine AGENT_OPTIONAL;
extern const agent_engine agent_nativemem_engine AGENT_OPTIONAL;
extern const agent_engine agent_stack_key_engine AGENT_OPTIONAL;
extern const agent_engine agent_heap_engine;
extern const agent_engine agent_java_engine;
extern const agent_engine agent_ceiling_engine;

/* The gate keeps the recording alive for a callback on another thread. NULL means that there is
 * none; otherwise agent_leave must follow. It closes after `stop`. Both are signal-safe. */
agent_recording *agent_enter(void);
void agent_leave(void);

/* Signal-safe. */
bool agent_is_recording_thread(void);

#endif
