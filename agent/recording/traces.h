/* Java stack traces, taken by the thread itself and kept in a repository. */
#ifndef JFRKIT_AGENT_RECORDING_TRACES_H
#define JFRKIT_AGENT_RECORDING_TRACES_H

#include "agent/labels/labels.h"
#include "agent/recording/names.h"
#include "agent/recording/threads.h"

typedef struct __attribute__((packed, aligned(4))) {
    agent_method *method;
    int32_t bci;
} agent_trace_frame;

typedef struct {
    agent_entry entry;
    agent_class
        *usual_type; /* That of its first event, or NULL. Comparing is cheaper than naming. */
    uint32_t count;
    bool truncated;
    agent_trace_frame frames[]; /* Leaf first. */
} agent_trace;

/* Where something happened. It holds a reference to each part; the last two may be NULL. */
typedef struct {
    agent_thread *thread;
    agent_trace *trace;
    agent_class *type;
    label_set *labels;
} agent_site;

/* Why a sample was dropped. */
typedef enum {
    AGENT_LOSS_NONE,
    AGENT_LOSS_QUEUE_FULL,
    AGENT_LOSS_MEMORY,   /* A table is at its bound, or an allocation has failed. */
    AGENT_LOSS_NO_STACK, /* The JVM has ended, or JVMTI has failed. */
} agent_loss;

/* Counts one sample: see agent_count_lost. */
void agent_count_loss(const char *kind, agent_loss loss);

/* The calling thread as it is now: one walk, which can go into several repositories. */
typedef struct {
    agent_thread *thread;
    jclass type;
    jvmtiFrameInfo *frames; /* NULL if the stack was known by its key. */
    uint32_t count;
    agent_loss loss;
    bool truncated;
    uint64_t hash;
    jvmtiFrameInfo few[128]; /* No more, since the thread's stack may be nearly full. */
} agent_capture;

bool agent_repository_init(agent_table *repository, size_t max_bytes);

/* From a Java thread, inside the gate. A capture with a loss is still to be ended. */
void agent_capture_begin(agent_capture *capture, agent_recording *recording, JNIEnv *jni,
                         jthread thread, jclass type);
void agent_capture_end(agent_capture *capture);

/* Fills in the site, unless it gives a loss: the capture's own, or one for want of room. */
agent_loss agent_capture_keep(const agent_capture *capture, agent_recording *recording, JNIEnv *jni,
                              agent_table *repository, agent_site *site);

void agent_site_release(agent_site *site);

/* agent_post, for a caller that has the capture already. */
void agent_post_captured(agent_recording *recording, JNIEnv *jni, const agent_capture *capture,
                         const agent_java_event *event);

#endif
