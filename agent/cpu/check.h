/* jfrkit.CpuCheck: the CPU time that the process used, beside what the written samples stand for.
 */
#ifndef JFRKIT_AGENT_CPU_CHECK_H
#define JFRKIT_AGENT_CPU_CHECK_H

#include "agent/engine/engine.h"

/* For the recording thread; the last two are an engine's hooks. */
void cpu_check_start(void);
void cpu_check_write_if_due(agent_recording *recording);
void cpu_check_end_chunk(agent_recording *recording, agent_chunk_end why);

/* The agent's threads are never sampled. Any but the recording thread reports its time here. */
void cpu_check_add_agent_time(int64_t cpu_ns);

#endif
