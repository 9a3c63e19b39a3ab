/* What the JVM's -XX flags say about its heap. */
#ifndef JFRKIT_AGENT_HOTSPOT_HEAP_FLAGS_H
#define JFRKIT_AGENT_HOTSPOT_HEAP_FLAGS_H

#include "agent/hotspot/jvm.h"

typedef struct {
    const char *collector;        /* "G1", "ZGC" and so on, or "unknown". */
    const char *on_out_of_memory; /* "throw", "exit" or "crash". */
    unsigned pauses_per_cycle;    /* Among so many pauses in a row, one has freed memory. */
} hotspot_heap_flags;

/* Accepts NULL. */
hotspot_heap_flags hotspot_read_heap_flags(const agent_jvm *jvm);

#endif
