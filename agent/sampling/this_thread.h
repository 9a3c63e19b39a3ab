/* What this folder keeps for each thread. An engine keeps its own in a struct called `own`.
 *
 * All of it is initial-exec storage, of which a library that is loaded late can have only some
 * hundred bytes. Signal-safe. */
#ifndef JFRKIT_AGENT_SAMPLING_THIS_THREAD_H
#define JFRKIT_AGENT_SAMPLING_THIS_THREAD_H

#include "agent/os/guard.h"

#include <sys/types.h>

typedef struct {
    pid_t tid;                  /* 0 until this_thread_id is asked, and in the child of a fork. */
    uint32_t unblocked_signals; /* A bit for each that the program had blocked. */
    uint8_t stack_plan;
    bool was_java_thread; /* So the recording has been told its name. */
    bool is_in_dlsym;
} thread_state;

extern SIGNAL_SAFE_LOCAL thread_state this_thread;

pid_t this_thread_id(void);

#endif
