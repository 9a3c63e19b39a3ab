/* The paths that the latest search found. They hold names and no references, so later chunks can
 * repeat them. Paths that begin alike share their steps. */
#ifndef JFRKIT_AGENT_HEAP_PATHS_H
#define JFRKIT_AGENT_HEAP_PATHS_H

#include "agent/heap/tree.h"
#include "agent/recording/state.h"

/* An object, and how the step before it holds it. Texts are offsets into heap_paths.texts, where 0
 * is none. */
typedef struct {
    uint32_t holder; /* A step; 0 if a root holds the object. */
    uint32_t number; /* Tells objects apart. */
    agent_class *type;
    uint32_t description;
    int32_t length;

    uint8_t kind;    /* A jvmtiHeapReferenceKind, or 0 where objects are left out. */
    int32_t place;   /* An index, a field's modifiers, or how many objects are left out. */
    uint32_t detail; /* The field's name, or the root's description. */

    uint32_t chunk; /* In which the next two were written. */
    agent_id referrer, root;
} heap_step;

/* Zeroed means empty. */
typedef struct {
    JFR_VEC(heap_step) steps;
    jfr_buffer texts;
} heap_paths;

void heap_paths_free(heap_paths *paths);

typedef struct {
    heap_paths *paths;
    const heap_graph *graph;
    const heap_tree *tree;
    agent_recording *recording;
    jvmtiEnv *jvmti;
    /* These begin zeroed. */
    jfr_idmap known_steps, known_fields;
} heap_path_builder;

/* The last step of the path to a tagged object; 0 if it has none, or memory has run out. */
uint32_t heap_path_to(heap_path_builder *builder, uint32_t tag);
void heap_path_builder_free(heap_path_builder *builder);

#endif
