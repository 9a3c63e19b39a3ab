/* What a heap walk keeps of the object graph: the ways that lead to its targets. */
#ifndef JFRKIT_AGENT_HEAP_GRAPH_H
#define JFRKIT_AGENT_HEAP_GRAPH_H

#include "agent/heap/classes.h"
#include "base/vec.h"

/* A strong reference, or a GC root. */
typedef struct {
    uint64_t key;    /* Identifies the object referred to. Keys never reach the file. */
    uint32_t holder; /* A node; 0 for a root. */
    int32_t place;   /* A field's number or an index. For a root, its thread's tag or 0. */
    /* If not 0, the holder is this many links down the list that begins at that node. */
    uint32_t skipped;
    uint8_t kind; /* A jvmtiHeapReferenceKind. */
} heap_edge;

typedef struct {
    heap_edge edge;    /* The one by which the walk came. */
    uint64_t variable; /* For an entry of a thread's map, the key of its ThreadLocal. */
    uint32_t type;     /* Its class's tag, or 0. */
    uint32_t tag;
    int32_t length; /* Of an array. */

    /* For the walk. */
    uint32_t first_edge, first_pending; /* The lengths of those lists when it was visited. */
    uint16_t run;                       /* How many of its nearest holders have its class. */
    bool is_needed;                     /* It or a node below it refers to a target or a class. */
} heap_node;

/* An object with a JVMTI tag, which is its index here. */
typedef struct {
    uint64_t key;           /* 0 unless the walk has reached it. */
    double existing_weight; /* Bytes, if the walk sampled it. */
    float buffer_weight;    /* For how many direct buffers it stands, if the walk picked it. */
    int64_t size;
    uint32_t type;
    int32_t length;
    uint8_t references,
        instances; /* Edges to it that were kept: from anything; from its objects. */
    bool is_target;
} heap_tagged;

typedef struct {
    heap_classes classes; /* Their tags count from 1, */
    jthread *threads;     /* and these follow. */
    jint thread_count;
    JFR_VEC(heap_tagged) tagged;
    JFR_VEC(heap_node) nodes; /* Node 0 stands for the roots. */
    JFR_VEC(heap_edge) edges; /* Those to targets, and to objects that the walk had met before. */
} heap_graph;

static inline bool heap_tag_is_class(const heap_graph *graph, uint64_t tag)
{
    return tag >= 1 && tag <= (uint64_t)graph->classes.count;
}

static inline bool heap_tag_is_thread(const heap_graph *graph, uint64_t tag)
{
    uint64_t last_class = (uint64_t)graph->classes.count;
    return tag > last_class && tag <= last_class + (uint64_t)graph->thread_count;
}

/* Those of an ordinary class for any other tag, as of a class that was loaded a moment ago. */
static inline const heap_class_facts *heap_facts_of(const heap_graph *graph, uint64_t tag)
{
    static const heap_class_facts ordinary = {.referent = -1, .discovered = -1};
    return heap_tag_is_class(graph, tag) ? &graph->classes.facts[tag - 1] : &ordinary;
}

#endif
