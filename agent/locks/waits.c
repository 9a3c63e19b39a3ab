#include "agent/locks/waits.h"

#include "agent/engine/ceiling.h"
#include "agent/os/random.h"

#include <stdatomic.h>

/* A wait that is picked stands for no more than this, so long waits are always recorded. */
#define MAX_REPEATED_NS (10 * AGENT_MILLISECOND)

static _Atomic int64_t threshold_ns = AGENT_OFF, watched_since;

void locks_set_threshold(int64_t ns)
{
    if (ns != AGENT_OFF)
        watched_since = agent_now();
    threshold_ns = ns;
}

bool locks_are_watched(void)
{
    return threshold_ns != AGENT_OFF;
}

/* In a thread that has backed off, one short wait is picked at random to stand for several. */
static bool pick(agent_java_event *wait)
{
    uint32_t factor = ceiling_factor(CEILING_LOCK);
    while (factor > 1 && wait->amount > MAX_REPEATED_NS / factor)
        factor /= 2;
    wait->repeats = factor - 1;
    return agent_random(&(uint64_t){(uint64_t)wait->time}) * factor < 1;
}

void locks_report(JNIEnv *jni, jthread thread, jobject lock, agent_java_event *wait)
{
    int64_t threshold = threshold_ns;
    wait->amount = agent_now() - wait->time;
    if (threshold == AGENT_OFF || wait->amount < threshold || wait->time < watched_since)
        return;
    ceiling_add_lock_wait(wait->amount);
    agent_recording *recording = pick(wait) ? agent_enter() : NULL;
    if (!recording)
        return;
    ceiling_timing timing = ceiling_begin(wait->time + wait->amount);
    jclass type = (*jni)->GetObjectClass(jni, lock);
    agent_post(recording, jni, thread, type, wait);
    (*jni)->DeleteLocalRef(jni, type);
    ceiling_end(CEILING_LOCK, timing);
    agent_leave();
}
