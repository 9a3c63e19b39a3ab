/* The options of async-profiler's agent that this one lacks. */
#ifndef JFRKIT_AGENT_ASYNC_PROFILER_H
#define JFRKIT_AGENT_ASYNC_PROFILER_H

#include "base/text.h"

/* What to use in its place, or NULL if the name is none of them. */
const char *agent_nearest_to_async_profilers(jfr_string option);

#endif
