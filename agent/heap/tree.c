#include "agent/heap/tree.h"

typedef enum {
    RANK_ORDINARY,
    RANK_GLOBAL,
    RANK_LOCAL,
    RANK_INCIDENTAL,
    RANK_COUNT,
} rank;

/* Edges are numbered with the nodes' own first. Each is in one list at a time: that of its holder,
 * and then the queue of its rank. 0 ends a list. */
typedef struct {
    heap_tree *tree;
    const heap_graph *graph;
    uint32_t *first_of_node, *next;
    struct {
        uint32_t head, tail;
    } queues[RANK_COUNT];
} search;

static const heap_edge *edge_at(const heap_graph *graph, size_t number)
{
    return number < graph->nodes.count ? &graph->nodes.items[number].edge
                                       : &graph->edges.items[number - graph->nodes.count];
}

static rank rank_of(const heap_graph *graph, const heap_edge *edge, uint32_t node)
{
    if (heap_facts_of(graph, graph->nodes.items[node].type)->is_cleanup)
        return RANK_INCIDENTAL;
    switch (edge->kind) {
    case JVMTI_HEAP_REFERENCE_FIELD:
    case JVMTI_HEAP_REFERENCE_STATIC_FIELD:
    case JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT:
    case JVMTI_HEAP_REFERENCE_CLASS:
    case JVMTI_HEAP_REFERENCE_CLASS_LOADER:
        return RANK_ORDINARY;
    case JVMTI_HEAP_REFERENCE_STACK_LOCAL:
    case JVMTI_HEAP_REFERENCE_JNI_LOCAL:
    case JVMTI_HEAP_REFERENCE_MONITOR:
        return RANK_LOCAL;
    default:
        return edge->holder ? RANK_INCIDENTAL : RANK_GLOBAL;
    }
}

static void enqueue_edges_of(search *s, uint32_t holder)
{
    for (uint32_t number = s->first_of_node[holder], next; number; number = next) {
        next = s->next[number];
        const heap_edge *edge = edge_at(s->graph, number);
        uint32_t node = jfr_idmap_get(&s->tree->nodes_by_key, edge->key);
        if (node == JFR_ABSENT || s->tree->branches[node].depth)
            continue;
        __auto_type queue = &s->queues[rank_of(s->graph, edge, node)];
        *(queue->head ? &s->next[queue->tail] : &queue->head) = number;
        queue->tail = number;
        s->next[number] = 0;
    }
}

static void settle(search *s, uint32_t node, const heap_edge *edge)
{
    const heap_branch *above = &s->tree->branches[edge->holder];
    s->tree->branches[node] =
        (heap_branch){.edge = *edge,
                      .depth = above->depth + 1,
                      .length = above->length + edge->skipped + 1,
                      .top = above->depth < HEAP_STEPS_PER_END ? node : above->top};
    enqueue_edges_of(s, node);
}

static void settle_classes_and_threads(search *s)
{
    const heap_graph *graph = s->graph;
    for (uint32_t tag = 1; tag < graph->tagged.count; tag++) {
        bool is_thread = heap_tag_is_thread(graph, tag);
        uint32_t node = jfr_idmap_get(&s->tree->nodes_by_key, graph->tagged.items[tag].key);
        if (node != JFR_ABSENT && (is_thread || heap_facts_of(graph, tag)->is_permanent))
            settle(s, node,
                   &(heap_edge){.place = is_thread ? (int32_t)tag : 0,
                                .kind = is_thread ? JVMTI_HEAP_REFERENCE_THREAD
                                                  : JVMTI_HEAP_REFERENCE_SYSTEM_CLASS});
    }
}

static void spread(search *s)
{
    for (rank at = 0; at < RANK_COUNT;) {
        uint32_t number = s->queues[at].head;
        if (!number) {
            at++;
            continue;
        }
        s->queues[at].head = s->next[number];
        const heap_edge *edge = edge_at(s->graph, number);
        uint32_t node = jfr_idmap_get(&s->tree->nodes_by_key, edge->key);
        if (!s->tree->branches[node].depth)
            settle(s, node, edge);
        at = 0;
    }
}

static bool index_nodes(heap_tree *tree, heap_graph *graph)
{
    bool ok = jfr_idmap_reserve(&tree->nodes_by_key, graph->nodes.count + graph->tagged.count);
    for (uint32_t node = 1; ok && node < graph->nodes.count; node++)
        ok = jfr_idmap_put(&tree->nodes_by_key, graph->nodes.items[node].edge.key, node);
    for (uint32_t tag = 1; ok && tag < graph->tagged.count; tag++) {
        const heap_tagged *tagged = &graph->tagged.items[tag];
        if (!tagged->is_target || !tagged->key ||
            jfr_idmap_get(&tree->nodes_by_key, tagged->key) != JFR_ABSENT)
            continue;
        heap_node node = {.type = tagged->type, .tag = tag, .length = tagged->length};
        ok = jfr_idmap_put(&tree->nodes_by_key, tagged->key, (uint32_t)graph->nodes.count) &&
             jfr_vec_push(&graph->nodes, node);
    }
    return ok;
}

bool heap_tree_build(heap_tree *tree, heap_graph *graph)
{
    *tree = (heap_tree){0};
    if (graph->nodes.count == 0 || !index_nodes(tree, graph))
        return false;
    size_t edge_count = graph->nodes.count + graph->edges.count;
    search s = {.tree = tree,
                .graph = graph,
                .first_of_node = calloc(graph->nodes.count, sizeof(uint32_t)),
                .next = calloc(edge_count, sizeof(uint32_t))};
    tree->branches = calloc(graph->nodes.count, sizeof *tree->branches);
    bool ok = s.first_of_node && s.next && tree->branches;
    if (ok) {
        for (size_t number = edge_count - 1; number > 0; number--) {
            uint32_t *first = &s.first_of_node[edge_at(graph, number)->holder];
            s.next[number] = *first;
            *first = (uint32_t)number;
        }
        settle_classes_and_threads(&s);
        enqueue_edges_of(&s, 0);
        spread(&s);
    }
    free(s.first_of_node);
    free(s.next);
    return ok;
}

void heap_tree_free(heap_tree *tree)
{
    free(tree->branches);
    jfr_idmap_free(&tree->nodes_by_key);
}

uint32_t heap_tree_node_of(const heap_tree *tree, const heap_graph *graph, uint32_t tag)
{
    uint32_t node = jfr_idmap_get(&tree->nodes_by_key, graph->tagged.items[tag].key);
    return node != JFR_ABSENT && tree->branches[node].depth ? node : 0;
}
