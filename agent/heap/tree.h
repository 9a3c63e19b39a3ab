/* The best path to each node of a graph: a breadth-first search that takes the references which say
 * least about a leak only when no others are left. */
#ifndef JFRKIT_AGENT_HEAP_TREE_H
#define JFRKIT_AGENT_HEAP_TREE_H

#include "agent/heap/graph.h"
#include "base/idmap.h"

enum {
    HEAP_STEPS_PER_END = 100 /* Of a longer path the middle is left out. */
};

typedef struct {
    heap_edge edge;
    uint32_t depth;  /* Nodes from the root, itself included; 0 if it has no path. */
    uint32_t length; /* The same in objects. */
    uint32_t top;    /* The last node of the path's upper end. */
} heap_branch;

typedef struct {
    heap_branch *branches; /* One for each node. */
    jfr_idmap nodes_by_key;
} heap_tree;

/* Adds a node for each target that has none. heap_tree_free is due after a failure too. */
bool heap_tree_build(heap_tree *tree, heap_graph *graph);
void heap_tree_free(heap_tree *tree);

/* 0 if the tagged object has no path. */
uint32_t heap_tree_node_of(const heap_tree *tree, const heap_graph *graph, uint32_t tag);

#endif
