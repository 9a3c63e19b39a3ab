/* The agent's command: comma-separated options. docs/agent.md describes each. */
#ifndef JFRKIT_AGENT_OPTIONS_H
#define JFRKIT_AGENT_OPTIONS_H

#include "base/error.h"

#include <limits.h>

typedef enum {
    AGENT_ACTION_NONE,
    AGENT_ACTION_START,
    AGENT_ACTION_STOP,
    AGENT_ACTION_DUMP,
    AGENT_ACTION_STATUS,
} agent_action;

typedef enum {
    AGENT_CPU_OFF,
    AGENT_CPU_TIMER, /* event=cpu, ctimer or itimer */
    AGENT_CPU_PERF,  /* event=cpu-clock */
} agent_cpu_source;

typedef enum {
    AGENT_CSTACK_VM,
    AGENT_CSTACK_VMX,
    AGENT_CSTACK_DWARF,
    AGENT_CSTACK_FP,
    AGENT_CSTACK_NO,
} agent_cstack;

/* The occasions for a snapshot before the JVM's end. */
typedef enum {
    AGENT_EVIDENCE_HEAP = 1,
    AGENT_EVIDENCE_OOM = 2,
    AGENT_EVIDENCE_DIRECT = 4,
    AGENT_EVIDENCE_CONTAINER = 8,
    AGENT_EVIDENCE_SIGNAL = 16,
    AGENT_EVIDENCE_ALL = 31,
} agent_evidence;

/* For the options whose 0 means "every one". */
#define AGENT_OFF (-1)

/* Defaults are filled in. */
typedef struct {
    agent_action action;
    char file[PATH_MAX];  /* Still with its %p and %t. */
    char reply[PATH_MAX]; /* An existing file that takes the outcome in place of standard error. */

    agent_cpu_source cpu;
    int64_t interval_ns;     /* Of CPU samples. */
    int64_t wall_ns;         /* Or AGENT_OFF. */
    int64_t lock_ns;         /* Or AGENT_OFF. */
    int64_t nativemem_bytes; /* Or AGENT_OFF. */
    agent_cstack cstack;
    int64_t stack_depth; /* jstackdepth */

    int64_t alloc_bytes; /* Or AGENT_OFF. */
    int64_t live_bytes;  /* Or AGENT_OFF. */
    int64_t old_objects;
    int64_t snapshot_ns; /* 0: no periodic snapshots. */
    bool roots;
    int64_t roots_pause_ns;
    int64_t roots_bytes;
    bool existing;
    unsigned evidence; /* A set of agent_evidence. */
    int64_t heap_full_percent;

    int64_t chunk_bytes;
    int64_t chunk_ns;
    int64_t timeout_ns; /* 0: none. */
    int64_t loop_ns;    /* 0: none. */
    int64_t max_age_ns; /* 0: none. */
    int64_t max_bytes;  /* maxsize. 0: none. */
    int64_t last_ns;    /* Of a dump. 0: the current file. */
    bool append;
    char jfrsync[PATH_MAX]; /* The JDK recorder's settings, or empty. */
} agent_options;

/* JFR_INVALID names the option and what it takes. `reply` is filled in even then. */
jfr_status agent_options_parse(agent_options *options, const char *text, jfr_error *err);

/* Whether any event needs the agent's own stack walker. */
static inline bool agent_options_walk_natively(const agent_options *options)
{
    return options->cpu != AGENT_CPU_OFF || options->wall_ns != AGENT_OFF ||
           options->nativemem_bytes != AGENT_OFF;
}

/* Whether the recording deletes its oldest files. */
static inline bool agent_options_are_ring(const agent_options *options)
{
    return options->max_age_ns || options->max_bytes;
}

const char *agent_cstack_name(agent_cstack cstack);

#define AGENT_EVIDENCE_TEXT_BYTES 48
/* As evidence= takes it. */
const char *agent_evidence_text(unsigned evidence, char text[static AGENT_EVIDENCE_TEXT_BYTES]);

/* What they record, such as "alloc=512k,live=64k". */
void agent_options_name_events(const agent_options *options, char *text, size_t size);

#endif
