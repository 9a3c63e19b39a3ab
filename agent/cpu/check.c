#include "agent/cpu/check.h"

#include "agent/sampling/sample_writer.h"

#include <stdatomic.h>

#define CHECK_PERIOD_NS (2 * AGENT_SECOND)

static agent_cpu_check written; /* The totals at the last event. */
static _Atomic int64_t other_agent_threads_ns;

static agent_cpu_check read_totals(void)
{
    return (agent_cpu_check){
        .time = agent_now(),
        .process_ns = agent_read_clock(CLOCK_PROCESS_CPUTIME_ID),
        .agent_ns = agent_read_clock(CLOCK_THREAD_CPUTIME_ID) + other_agent_threads_ns,
        .samples = sample_writer_cpu_samples(),
    };
}

static void write_check(agent_recording *recording)
{
    agent_cpu_check now = read_totals();
    agent_write_cpu_check(recording,
                          (agent_cpu_check){.time = written.time,
                                            .process_ns = now.process_ns - written.process_ns,
                                            .agent_ns = now.agent_ns - written.agent_ns,
                                            .samples = now.samples - written.samples});
    written = now;
}

void cpu_check_start(void)
{
    written = read_totals();
}

void cpu_check_write_if_due(agent_recording *recording)
{
    if (agent_now() - written.time >= CHECK_PERIOD_NS)
        write_check(recording);
}

void cpu_check_end_chunk(agent_recording *recording, agent_chunk_end why)
{
    (void)why;
    write_check(recording);
}

void cpu_check_add_agent_time(int64_t cpu_ns)
{
    other_agent_threads_ns += cpu_ns;
}
