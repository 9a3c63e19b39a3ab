/* Events on their way from application threads to the file. */
#include "agent/recording/state.h"

typedef struct {
    agent_site site;
    agent_java_event event;
} queued_event;

void agent_post_captured(agent_recording *recording, JNIEnv *jni, const agent_capture *capture,
                         const agent_java_event *event)
{
    const char *kind = event->kind == AGENT_POST_ALLOCATION ? "alloc" : "lock";
    queued_event posted = {.event = *event};
    agent_loss loss = agent_capture_keep(capture, recording, jni, &recording->traces, &posted.site);
    if (loss) {
        agent_count_loss(kind, loss);
    } else if (!agent_queue_push(&recording->posted, &posted, sizeof posted)) {
        agent_site_release(&posted.site);
        agent_count_loss(kind, AGENT_LOSS_QUEUE_FULL);
    }
}

void agent_post(agent_recording *recording, JNIEnv *jni, jthread thread, jclass type,
                const agent_java_event *event)
{
    agent_capture capture;
    agent_capture_begin(&capture, recording, jni, thread, type);
    agent_post_captured(recording, jni, &capture, event);
    agent_capture_end(&capture);
}

static void write_queued(agent_recording *recording, const queued_event *posted)
{
    const agent_java_event *event = &posted->event;
    jfr_arg time = jfr_arg_long(event->time), amount = jfr_arg_long(event->amount);
    /* JVMTI tells none, and an identity hash would change how the object is locked. */
    jfr_arg address = jfr_arg_long(0);
    jfr_arg thread = jfr_arg_id(agent_thread_id(recording, posted->site.thread));
    jfr_arg stack = jfr_arg_id(agent_trace_id(recording, posted->site.trace));
    jfr_arg type = jfr_arg_id(agent_class_id(recording, posted->site.type));
    switch (event->kind) {
    case AGENT_POST_ALLOCATION:
        agent_write(recording, AGENT_ALLOCATION_SAMPLE, time, thread, stack, type, amount);
        break;
    case AGENT_POST_MONITOR_ENTER:
        agent_write(recording, AGENT_MONITOR_ENTER, time, amount, thread, stack, type,
                    jfr_arg_id(0), address);
        break;
    case AGENT_POST_PARK:
        agent_write(recording, AGENT_THREAD_PARK, time, amount, thread, stack, type,
                    jfr_arg_long(event->timeout_ns), jfr_arg_long(event->until_epoch_ms), address);
        break;
    }
}

void agent_write_site_labels(agent_recording *recording, const agent_site *site, int64_t time)
{
    if (!site->labels)
        return;
    agent_origin origin = {.time = time, .thread = agent_thread_id(recording, site->thread)};
    agent_write_labels(recording, origin, 0, site->labels->units, site->labels->length);
}

void agent_drain_queued(agent_recording *recording)
{
    size_t count;
    queued_event *events = agent_queue_take(&recording->posted, sizeof *events, &count);
    for (size_t at = 0; at < count; at++) {
        for (uint32_t copy = 0; copy <= events[at].event.repeats; copy++)
            write_queued(recording, &events[at]);
        agent_write_site_labels(recording, &events[at].site, events[at].event.time);
        agent_site_release(&events[at].site);
    }
}
