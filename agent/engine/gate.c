#include "agent/engine/gate.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

static _Atomic(agent_recording *) current;
static _Atomic pthread_t recording_thread;
static _Alignas(64) atomic_int inside; /* The one that is written often has a cache line alone. */

agent_recording *agent_enter(void)
{
    if (!atomic_load_explicit(&current, memory_order_relaxed))
        return NULL;
    /* Counted before the look, so that whoever closes the gate either waits or is seen. */
    inside++;
    agent_recording *recording = current;
    if (!recording)
        inside--;
    return recording;
}

void agent_leave(void)
{
    inside--;
}

void agent_gate_open(agent_recording *recording)
{
    current = recording;
}

bool agent_gate_close(void)
{
    current = NULL;
    for (int64_t limit = agent_now() + 3 * AGENT_SECOND; inside > 0;) {
        if (agent_now() > limit)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
    }
    return true;
}

void agent_set_recording_thread(bool is)
{
    recording_thread = is ? pthread_self() : 0;
}

bool agent_is_recording_thread(void)
{
    return pthread_equal(atomic_load_explicit(&recording_thread, memory_order_relaxed),
                         pthread_self());
}

/* The recording stays in the child's memory: its locks may be held by threads that are not there.
 */
void agent_gate_forked(void)
{
    static agent_recording *volatile inherited; /* So that leak checkers see that it is meant. */
    inherited = atomic_exchange(&current, NULL);
    (void)inherited;
    inside = 0;
    recording_thread = 0;
}
