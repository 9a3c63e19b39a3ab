/* The events that engines write on the recording thread. */
#include "agent/recording/state.h"

#define ORIGIN_ARGS(origin)                                                                        \
    jfr_arg_long((origin).time), jfr_arg_id((origin).thread), jfr_arg_id((origin).stack)

_Static_assert((int)AGENT_STATE_SLEEPING == JFR_THREAD_STATE_SLEEPING &&
                   (int)AGENT_FRAME_C1 == JFR_FRAME_C1_COMPILED,
               "the writer defines these constants");

void agent_write_cpu_sample(agent_recording *recording, agent_origin origin)
{
    agent_write(recording, AGENT_EXECUTION_SAMPLE, ORIGIN_ARGS(origin),
                jfr_arg_id(AGENT_STATE_DEFAULT));
}

void agent_write_wall_sample(agent_recording *recording, agent_origin origin,
                             agent_thread_state state, uint32_t samples, int64_t span_ns)
{
    agent_write(recording, AGENT_WALL_CLOCK_SAMPLE, ORIGIN_ARGS(origin), jfr_arg_id(state),
                jfr_arg_long(samples), jfr_arg_long(span_ns));
}

void agent_write_malloc(agent_recording *recording, agent_origin origin, uint64_t address,
                        uint64_t weighted_bytes)
{
    agent_write(recording, AGENT_MALLOC, ORIGIN_ARGS(origin), jfr_arg_long((int64_t)address),
                jfr_arg_long((int64_t)weighted_bytes));
}

void agent_write_free(agent_recording *recording, agent_origin origin, uint64_t address)
{
    agent_write(recording, AGENT_FREE, ORIGIN_ARGS(origin), jfr_arg_long((int64_t)address));
}

void agent_write_lost(agent_recording *recording, const char *kind, const char *reason,
                      uint64_t count)
{
    if (count > 0)
        agent_write(recording, AGENT_LOST, jfr_arg_long(agent_now()), jfr_arg_text(kind),
                    jfr_arg_text(reason), jfr_arg_long((int64_t)count));
}

void agent_write_backoff(agent_recording *recording, int64_t since, const char *kind,
                         uint32_t factor)
{
    agent_write(recording, AGENT_BACKOFF, jfr_arg_long(since), jfr_arg_long(agent_now() - since),
                jfr_arg_text(kind), jfr_arg_long(factor));
}

void agent_write_cpu_check(agent_recording *recording, agent_cpu_check check)
{
    int64_t interval_ns = recording->options.interval_ns;
    agent_write(recording, AGENT_CPU_CHECK, jfr_arg_long(check.time),
                jfr_arg_long(agent_now() - check.time), jfr_arg_long(check.process_ns),
                jfr_arg_long(check.agent_ns), jfr_arg_long(check.samples * interval_ns),
                jfr_arg_long(interval_ns));
}

static void write_loss(void *recording, const char *kind, const char *reason, uint64_t count)
{
    agent_write_lost(recording, kind, reason, count);
}

void agent_write_losses(agent_recording *recording)
{
    agent_take_lost(write_loss, recording);
}
