/* Who holds the survivors: one walk of the heap with the world stopped, within a budget. */
#ifndef JFRKIT_AGENT_HEAP_ROOTS_H
#define JFRKIT_AGENT_HEAP_ROOTS_H

#include "agent/heap/candidates.h"
#include "agent/recording/state.h"

/* An object that the walk has met. Its JVMTI tag is its index, and 0 is none. The loaded classes
 * come first, then the threads. */
typedef struct {
    uint32_t holder; /* 0 if a root holds it, or if it has not been reached. */
    uint32_t type;
    uint32_t depth; /* More than its holder's, so chains end. HEAP_UNREACHED at first. */
    int32_t place;  /* In the holder: a field's number or an index. For a root, its thread or 0. */
    int32_t length; /* Of an array. */
    uint8_t kind;   /* The jvmtiHeapReferenceKind by which it is held. */
    bool is_target;
} heap_node;

#define HEAP_UNREACHED UINT32_MAX

typedef struct {
    enum {
        HEAP_CLASS_ORDINARY,
        HEAP_CLASS_LEAF,      /* Its objects refer to nothing. */
        HEAP_CLASS_REFERENCE, /* Two of their fields hold nothing strongly. */
        HEAP_CLASS_OPAQUE,    /* Which of their fields are weak is not known. */
    } sort;
    int32_t first_field;
} heap_class_facts;

/* Zeroed means that there was no search. */
typedef struct {
    jvmtiEnv *jvmti;
    JNIEnv *jni; /* Set while a local frame holds the classes and threads. */
    jclass *classes;
    jthread *threads;
    jint class_count, thread_count;
    heap_class_facts *facts;
    int32_t referent, discovered; /* Their places among the fields of Reference. */
    jfr_idmap thread_nodes;       /* By Java's thread id. */
    jlong own_thread_id;

    heap_node *nodes;
    size_t node_count, max_nodes;
    uint32_t *targets; /* A node for each survivor, or 0. */
    size_t unsettled;  /* Targets that lack a short chain. */
    int64_t pause_ns, deadline;
    uint32_t steps, holder_in_turn;
    size_t nodes_before_turn;
    bool cut_short;

    jfr_idmap written_fields; /* Their ids, by class and number. */
} heap_search;

/* A failure counts as being cut short. */
void heap_search_roots(heap_search *search, agent_recording *recording,
                       const heap_candidates *survivors);
void heap_search_free(heap_search *search);

static inline bool heap_node_is_class(const heap_search *search, uint64_t node)
{
    return node >= 1 && node <= (uint64_t)search->class_count;
}

static inline bool heap_node_is_thread(const heap_search *search, uint64_t node)
{
    return node > (uint64_t)search->class_count &&
           node <= (uint64_t)search->class_count + (uint64_t)search->thread_count;
}

#endif
