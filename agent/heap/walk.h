/* One walk of the strongly reachable objects, with the world stopped and within a budget.
 *
 * FollowReferences tells objects apart only by tags, and a tag costs the JVM 70 bytes and up to a
 * microsecond. So the walk tags only classes, threads and targets. It knows the other objects by
 * their addresses, which HotSpot keeps next to the tags that it passes to the callback. They are
 * compared and never followed. Where they are not found there, every object gets a tag.
 *
 * HotSpot reports all the references of one object, pushes those that the callback wants followed,
 * and pops the next. The walk wants each object once and keeps a like stack, so it knows by which
 * edge each object came. An object is a node while the objects below it are visited. Then it is
 * dropped with all of them, unless they may lie on a path to a target. */
#ifndef JFRKIT_AGENT_HEAP_WALK_H
#define JFRKIT_AGENT_HEAP_WALK_H

#include "agent/heap/graph.h"
#include "base/idmap.h"

typedef enum {
    HEAP_SEARCH_NONE,
    HEAP_SEARCH_COMPLETE,
    HEAP_SEARCH_OUT_OF_TIME,
    HEAP_SEARCH_OUT_OF_MEMORY,
    HEAP_SEARCH_FAILED,
} heap_search_end;

typedef struct {
    int64_t pause_ns, memory_bytes;
    int64_t existing_interval; /* Samples one object in so many bytes; 0 for none. */
    jfr_idmap thread_tags;     /* By Java's thread id. */
    jlong own_thread_id;
    bool tags_everything;
} heap_walk_plan;

typedef struct {
    heap_search_end end;
    int64_t paused_at, pause_ns, memory_bytes, reached_bytes;
    bool lacks_addresses; /* Why it failed: it needs tags_everything. */
} heap_walk_result;

/* The graph comes with its tagged objects, and gains nodes, edges and the walk's own samples. */
heap_walk_result heap_walk(jvmtiEnv *jvmti, heap_graph *graph, const heap_walk_plan *plan);

#endif
