/* What engines write to: constants and events. All of it is for the recording thread alone, except
 * where a comment says otherwise. A failure to write is kept, and ends the recording. */
#ifndef JFRKIT_AGENT_RECORDING_RECORDING_H
#define JFRKIT_AGENT_RECORDING_RECORDING_H

#include "agent/options.h"
#include "agent/os/clock.h"
#include "agent/recording/lost.h"

#include <jvmti.h>
#include <sys/types.h>

typedef struct agent_recording agent_recording;

/* From any thread. */
const agent_options *agent_recording_options(const agent_recording *recording);

/* The recording thread's, or NULL while there is no JVM. Each hook gets a fresh local frame. */
JNIEnv *agent_recording_jni(const agent_recording *recording);

/* A constant of the current chunk; 0 is none. Asking for one writes it, once per chunk, so ask
 * only for those that an event is about to use. */
typedef uint32_t agent_id;

/* The numbers are async-profiler's, which its converter relies on. */
typedef enum {
    AGENT_FRAME_INTERPRETED = 0,
    AGENT_FRAME_COMPILED = 1,
    AGENT_FRAME_INLINED = 2,
    AGENT_FRAME_C = 3,
    AGENT_FRAME_CPP = 4,
    AGENT_FRAME_C1 = 6,
} agent_frame_type;

typedef struct {
    agent_id method;
    int32_t line; /* 0 if unknown. */
    int32_t bci;
    uint32_t type; /* An agent_frame_type. */
} agent_frame;

/* From names in modified UTF-8, the class as in "java/lang/String". */
agent_frame agent_named_frame(agent_recording *recording, jfr_string class_name, jfr_string name,
                              jfr_string descriptor, int32_t line, int32_t bci,
                              agent_frame_type type);

/* C or C++ code, a stub or an error frame. The library may be "". */
agent_frame agent_native_frame(agent_recording *recording, const char *library, const char *symbol,
                               agent_frame_type type);

/* Leaf first. Equal stacks get one id. */
agent_id agent_stack_id(agent_recording *recording, const agent_frame *frames, size_t count,
                        bool truncated);

/* With its Java name if it has one. Threads that have ended stay known for some seconds. One that
 * was never noted is named from /proc. */
agent_id agent_os_thread_id(agent_recording *recording, pid_t tid);

/* With the name "", it keeps the one that it had in a recent sample. */
agent_id agent_virtual_thread_id(agent_recording *recording, int64_t java_id, const char *name);

/* Reads the name of a thread that was never noted, in case it ends before its first event. */
void agent_learn_os_thread(agent_recording *recording, pid_t tid);

/* Both from any thread, inside the gate, but not from a signal handler. The session notes the Java
 * threads that start or end during the recording; older ones need someone who knows their tid. */
void agent_note_java_thread(agent_recording *recording, JNIEnv *jni, jthread thread, pid_t tid);
void agent_note_os_thread(agent_recording *recording, pid_t tid, const char *name);

typedef enum {
    AGENT_STATE_DEFAULT, /* A CPU sample. */
    AGENT_STATE_RUNNABLE,
    AGENT_STATE_SLEEPING,
} agent_thread_state;

typedef struct {
    int64_t time;
    agent_id thread, stack;
} agent_origin;

void agent_write_cpu_sample(agent_recording *recording, agent_origin origin);
void agent_write_wall_sample(agent_recording *recording, agent_origin origin,
                             agent_thread_state state, uint32_t samples, int64_t span_ns);
void agent_write_malloc(agent_recording *recording, agent_origin origin, uint64_t address,
                        uint64_t weighted_bytes);
void agent_write_free(agent_recording *recording, agent_origin origin, uint64_t address);

/* The labels of a sample, as labels_copy gave them, for the time that the sample stands for. */
void agent_write_labels(agent_recording *recording, agent_origin origin, int64_t duration_ns,
                        const uint16_t *units, uint16_t length);

/* Writes a jfrkit.Lost at once, unless the count is 0. For a reason that is no string constant:
 * others go through agent_count_lost. */
void agent_write_lost(agent_recording *recording, const char *kind, const char *reason,
                      uint64_t count);

/* Since that time, some thread has sampled this kind less often by this factor. */
void agent_write_backoff(agent_recording *recording, int64_t since, const char *kind,
                         uint32_t factor);

/* From `time` until now. */
typedef struct {
    int64_t time, process_ns, agent_ns, samples;
} agent_cpu_check;

void agent_write_cpu_check(agent_recording *recording, agent_cpu_check check);

/* An event of the calling Java thread. */
typedef struct {
    enum {
        AGENT_POST_ALLOCATION,
        AGENT_POST_MONITOR_ENTER,
        AGENT_POST_PARK,
    } kind;
    uint32_t repeats; /* It is written this many more times, for those that were passed over. */
    int64_t time;
    int64_t amount;                     /* The weight in bytes, or the duration in nanoseconds. */
    int64_t timeout_ns, until_epoch_ms; /* Of a park; INT64_MIN for none. */
} agent_java_event;

/* From a JVMTI callback or a native method, inside the gate. Takes the Java stack and the names of
 * the thread (NULL for the current one) and of the class (which may be NULL), and queues the event
 * for the recording thread. It never waits for the disk, and counts what it has to drop. */
void agent_post(agent_recording *recording, JNIEnv *jni, jthread thread, jclass type,
                const agent_java_event *event);

/* A cheaper GetStackTrace for the calling platform thread: gives the number of frames, leaf first,
 * or -1 to leave this one to JVMTI. Set it in `start`, and to NULL in `stop`. */
typedef int (*agent_java_walker)(JNIEnv *jni, jvmtiFrameInfo *frames, int capacity);
void agent_set_java_walker(agent_recording *recording, agent_java_walker walker);

/* Gives equal numbers only for equal stacks of the calling platform thread, or 0 if it cannot tell.
 * A stack is then walked only the first time. Set it in `start`. */
typedef uint64_t (*agent_stack_key)(JNIEnv *jni, int max_frames);
void agent_set_stack_keys(agent_recording *recording, agent_stack_key key_of_stack);

#endif
