#include "agent/heap/walk.h"

#include "agent/heap/marks.h"
#include "agent/heap/weights.h"
#include "agent/os/clock.h"
#include "agent/os/guard.h"
#include "base/macros.h"

enum {
    STEPS_PER_CHECK = 256,

    /* These include the JVM's part, and that of choosing the paths afterwards. */
    BYTES_PER_NODE = sizeof(heap_node) + 80,
    BYTES_PER_EDGE = sizeof(heap_edge) + 16,
    BYTES_PER_TAG = 72,

    /* After so many objects of one class in a row, the rest of a list shares one node. */
    LONGEST_RUN = 1024,
    LONGEST_RUN_WHEN_CROWDED = 8,
    /* A small structure in a large array is data, and no short cut to anything. */
    LARGE_ARRAY = 16384,
    SMALL_STRUCTURE = 64,
    MAX_EDGES_TO_TAGGED = 16,
    /* Beyond so many direct buffers, the nth is picked with a chance of this / n. */
    BUFFERS_ALL_PICKED = 4096,
};

/* An object that waits for its visit is [length] [skipped] place head, in 32-bit words. The head
 * has the edge's kind, which of the first two are there, and the low bits of the key. */
enum {
    HEAD_KIND = 0x1f,
    HEAD_HAS_LENGTH = 0x20,
    HEAD_HAS_SKIPPED = 0x40,
    HEAD_KEY_SHIFT = 7,
};

/* Tags from here on only tell objects apart. */
#define FIRST_PLAIN_TAG (INT64_C(1) << 32)

typedef struct {
    heap_edge edge;
    int32_t length;
} pending_object;

/* An edge, and what is known of the object that it leads to. */
typedef struct {
    heap_edge edge;
    int32_t length;
    uint32_t tag;
    bool is_new, is_leaf;
} reference;

typedef struct {
    heap_graph *graph;
    const heap_walk_plan *plan;
    heap_walk_result result;
    heap_marks marks;
    JFR_VEC(uint32_t) pending;
    /* A virtual thread's locals are reported as roots, just before its own references. */
    JFR_VEC(reference) locals;

    uint64_t visiting; /* The key of the object whose references are being reported. */
    uint32_t node, skipped, kept_edges; /* Of that object. */

    size_t pending_objects;
    size_t most_nodes, most_edges, most_stack_bytes;
    int64_t plain_tags, buffers, deadline;
    uint32_t steps;
    bool is_crowded; /* No room for edges that would only make paths shorter. */
    bool is_nearly_full, is_full;
    double buffer_chances;
    int64_t until_sample, rest_of_interval;
    uint64_t random;
} walker;

static jint give_up(walker *w, heap_search_end why)
{
    w->result.end = why;
    return JVMTI_VISIT_ABORT;
}

static jint leave_unvisited(walker *w)
{
    w->result.end = HEAP_SEARCH_OUT_OF_MEMORY;
    return 0;
}

/* With so many more objects. The JVM's stack doubles, and has both copies while it does. */
static size_t stack_bytes(const walker *w, size_t more)
{
    size_t capacity = (size_t)1 << (64 - __builtin_clzll((w->pending_objects + more) | 1));
    return w->pending.count * sizeof(uint32_t) + (capacity + capacity / 2) * sizeof(void *);
}

static void count_memory(walker *w)
{
    const heap_graph *graph = w->graph;
    w->most_nodes = JFR_MAX(w->most_nodes, graph->nodes.count);
    w->most_edges = JFR_MAX(w->most_edges, graph->edges.count);
    w->most_stack_bytes = JFR_MAX(w->most_stack_bytes, stack_bytes(w, 0));
    size_t budget = (size_t)w->plan->memory_bytes;
    /* Newer JVMs have a like bitmap of their own. */
    size_t fixed = 2 * w->marks.pages.count * HEAP_MARK_PAGE_BYTES +
                   (size_t)w->plain_tags * BYTES_PER_TAG +
                   graph->tagged.count * (sizeof(heap_tagged) + BYTES_PER_TAG);
    size_t nodes = graph->nodes.count * BYTES_PER_NODE + graph->edges.count * BYTES_PER_EDGE;
    size_t most_nodes = w->most_nodes * BYTES_PER_NODE + w->most_edges * BYTES_PER_EDGE;
    size_t pending = stack_bytes(w, 4 * STEPS_PER_CHECK), most_pending = w->most_stack_bytes;
    w->result.memory_bytes = (int64_t)(fixed + most_nodes + most_pending);
    /* A list that has shrunk keeps its pages, which it alone can use again. */
    w->is_full = fixed + most_nodes + most_pending > budget;
    w->is_nearly_full = fixed + most_nodes + pending > budget - budget / 8;
    w->is_crowded = nodes > budget / 4 || fixed + nodes + most_pending > budget - budget / 10;
}

/* The clock starts at the first step, since the wait for the safepoint is no part of the pause.
 * A fifth of the pause is left for the JVM, which clears its own marks afterwards. */
static bool is_out_of_time(walker *w)
{
    int64_t now = agent_now();
    if (!w->deadline) {
        w->result.paused_at = now;
        w->deadline = now + w->plan->pause_ns - w->plan->pause_ns / 5;
    }
    return now > w->deadline;
}

/* HotSpot's CallbackWrapper has the object's address, its size, its tag and its class's tag in a
 * row, on the stack of this thread. 0 if they are not there. */
static uint64_t address_beside(const jlong *tag, jlong size, jlong class_tag)
{
    uintptr_t at = (uintptr_t)tag;
    bool fits = peek_slot(at, -1) == (uintptr_t)size && peek_slot(at, 1) == (uintptr_t)class_tag;
    return fits && peek_slot(at, -2) % 8 == 0 ? peek_slot(at, -2) : 0;
}

/* For a holder it has the address, the tag and the class's tag. A wrong guess at this matches no
 * pending object. */
static uint64_t key_of_holder(const walker *w, const jlong *holder_tag)
{
    return w->plan->tags_everything ? (uint64_t)*holder_tag * 8
                                    : peek_slot((uintptr_t)holder_tag, -1);
}

static uint32_t index_of(jlong tag)
{
    return tag < FIRST_PLAIN_TAG ? (uint32_t)tag : 0;
}

static uint32_t key_bits(uint64_t key)
{
    return (uint32_t)(key >> 3) << HEAD_KEY_SHIFT;
}

static bool push_pending(walker *w, const heap_edge *edge, int32_t length)
{
    if (!jfr_vec_reserve(&w->pending, w->pending.count + 4))
        return false;
    uint32_t *words = w->pending.items, head = key_bits(edge->key) | edge->kind;
    if (length >= 0) {
        words[w->pending.count++] = (uint32_t)length;
        head |= HEAD_HAS_LENGTH;
    }
    if (edge->skipped) {
        words[w->pending.count++] = edge->skipped;
        head |= HEAD_HAS_SKIPPED;
    }
    words[w->pending.count++] = (uint32_t)edge->place;
    words[w->pending.count++] = head;
    w->pending_objects++;
    return true;
}

/* Everything below the node has been visited. Its edges to objects that were met before may give a
 * shorter path, so they keep it while there is room. */
static void finish_node(walker *w)
{
    heap_graph *graph = w->graph;
    uint32_t index = w->node;
    const heap_node *node = &graph->nodes.items[index];
    heap_node *holder = &graph->nodes.items[node->edge.holder];
    w->node = node->edge.holder;
    holder->is_needed |= node->is_needed;
    bool is_data = (holder->length > LARGE_ARRAY || node->edge.skipped) &&
                   graph->nodes.count - index < SMALL_STRUCTURE;
    if (!node->is_needed && (graph->edges.count == node->first_edge || w->is_crowded || is_data)) {
        graph->edges.count = node->first_edge;
        graph->nodes.count = index;
    }
}

/* Passes over those that the JVM has visited without a word, such as the classes of arrays. */
static bool pop_pending(walker *w, uint64_t key, pending_object *object)
{
    while (w->pending.count > 0) {
        while (w->pending.count == w->graph->nodes.items[w->node].first_pending)
            finish_node(w);
        const uint32_t *words = w->pending.items;
        uint32_t head = words[--w->pending.count];
        w->pending_objects--;
        object->edge = (heap_edge){.key = key,
                                   .holder = w->node,
                                   .place = (int32_t)words[--w->pending.count],
                                   .kind = head & HEAD_KIND};
        object->edge.skipped = head & HEAD_HAS_SKIPPED ? words[--w->pending.count] : 0;
        object->length = head & HEAD_HAS_LENGTH ? (int32_t)words[--w->pending.count] : -1;
        if (head >> HEAD_KEY_SHIFT << HEAD_KEY_SHIFT == key_bits(key))
            return true;
    }
    return false;
}

static bool enter_node(walker *w, const pending_object *object, uint32_t type, uint32_t tag)
{
    heap_graph *graph = w->graph;
    const heap_node *holder = &graph->nodes.items[w->node];
    bool continues =
        type && type == holder->type && object->edge.kind == JVMTI_HEAP_REFERENCE_FIELD;
    if (continues && holder->run >= (w->is_crowded ? LONGEST_RUN_WHEN_CROWDED : LONGEST_RUN)) {
        w->skipped = object->edge.skipped + 1;
        return true;
    }
    heap_node node = {.edge = object->edge,
                      .type = type,
                      .tag = tag,
                      .length = object->length,
                      .first_edge = (uint32_t)graph->edges.count,
                      .first_pending = (uint32_t)w->pending.count,
                      .run = continues ? (uint16_t)(holder->run + 1) : 0};
    /* The field that holds a ThreadLocal gives its entries their name. */
    node.is_needed = heap_facts_of(graph, type)->is_thread_local &&
                     (object->edge.kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD || !w->is_crowded);
    w->skipped = 0;
    w->node = (uint32_t)graph->nodes.count;
    return jfr_vec_push(&graph->nodes, node);
}

static void keep_edge(walker *w, const heap_edge *edge, bool is_needed)
{
    if (!jfr_vec_push(&w->graph->edges, *edge))
        leave_unvisited(w);
    w->graph->nodes.items[w->node].is_needed |= is_needed;
    w->kept_edges++;
}

static void keep_edge_if_room(walker *w, const heap_edge *edge)
{
    bool is_static = edge->kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD;
    if (is_static ? !w->is_full : !w->is_crowded && !w->skipped && w->kept_edges < LARGE_ARRAY)
        keep_edge(w, edge, is_static);
}

static void keep_edge_to_tagged(walker *w, const heap_edge *edge, uint32_t tag, bool is_new)
{
    heap_tagged *tagged = &w->graph->tagged.items[tag];
    if (edge->kind == JVMTI_HEAP_REFERENCE_CLASS && !is_new) {
        if (tagged->instances < MAX_EDGES_TO_TAGGED && !w->is_crowded) {
            tagged->instances++;
            keep_edge(w, edge, false);
        }
    } else if (is_new || (tagged->references < MAX_EDGES_TO_TAGGED && !w->is_full &&
                          edge->kind != JVMTI_HEAP_REFERENCE_CONSTANT_POOL)) {
        tagged->references++;
        keep_edge(w, edge, true);
    }
}

/* Keeps the edge if it may be of use, and expects a new object's visit. False without memory. */
static inline bool follow(walker *w, const reference *found)
{
    const heap_edge *edge = &found->edge;
    uint32_t tag = found->tag;
    /* Paths begin at permanent classes and at threads, so no edge to them is of use. */
    if (tag && !heap_facts_of(w->graph, tag)->is_permanent && !heap_tag_is_thread(w->graph, tag))
        keep_edge_to_tagged(w, edge, tag, found->is_new);
    else if (!tag && !found->is_new && !found->is_leaf &&
             edge->kind != JVMTI_HEAP_REFERENCE_CONSTANT_POOL)
        keep_edge_if_room(w, edge);
    return !found->is_new || found->is_leaf || push_pending(w, edge, found->length);
}

/* False if the walk cannot go on. */
static bool begin_visit(walker *w, uint64_t key, jlong class_tag, jlong tag)
{
    pending_object object;
    w->visiting = key;
    w->kept_edges = 0;
    if (!pop_pending(w, key, &object)) {
        w->result.lacks_addresses = !w->plan->tags_everything;
        w->result.end = HEAP_SEARCH_FAILED;
        return false;
    }
    bool ok = enter_node(w, &object, index_of(class_tag), index_of(tag));
    for (size_t at = 0; ok && at < w->locals.count; at++) {
        w->locals.items[at].edge.holder = w->node;
        ok = follow(w, &w->locals.items[at]);
    }
    w->locals.count = 0;
    if (!ok)
        w->result.end = HEAP_SEARCH_OUT_OF_MEMORY;
    return ok;
}

static int32_t thread_tag(const walker *w, jlong thread_id)
{
    uint32_t tag = jfr_idmap_get(&w->plan->thread_tags, (uint64_t)thread_id);
    return tag == JFR_ABSENT ? 0 : (int32_t)tag;
}

/* False for a reference that keeps nothing alive, or that is the search's own. */
static bool find_place(walker *w, const jvmtiHeapReferenceInfo *info, jlong holder_class, jlong tag,
                       heap_edge *edge)
{
    switch (edge->kind) {
    case JVMTI_HEAP_REFERENCE_FIELD: {
        const heap_class_facts *facts = heap_facts_of(w->graph, (uint64_t)holder_class);
        edge->place = info->field.index;
        if (facts->is_thread_local_entry && edge->place == facts->referent)
            w->graph->nodes.items[w->node].variable = edge->key;
        return edge->place != facts->referent && edge->place != facts->discovered &&
               !facts->is_opaque;
    }
    case JVMTI_HEAP_REFERENCE_STATIC_FIELD:
        edge->place = info->field.index;
        return true;
    case JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT:
        edge->place = info->array.index;
        return true;
    case JVMTI_HEAP_REFERENCE_STACK_LOCAL:
        edge->place = thread_tag(w, info->stack_local.thread_id);
        return true;
    case JVMTI_HEAP_REFERENCE_JNI_LOCAL:
        edge->place = thread_tag(w, info->jni_local.thread_id);
        return info->jni_local.thread_id != w->plan->own_thread_id ||
               heap_facts_of(w->graph, (uint64_t)tag)->is_permanent;
    default:
        return true;
    }
}

/* One point at random in each interval of bytes: a holder's total is then good to a few intervals,
 * and no pattern in the heap can keep step. An object as large as the interval stands for itself.
 */
static double sample_existing(walker *w, int64_t size)
{
    int64_t interval = w->plan->existing_interval;
    if (size >= interval)
        return (double)size;
    double weight = 0;
    for (w->until_sample -= size; w->until_sample < 0; weight += (double)interval) {
        int64_t point = (int64_t)(agent_random(&w->random) * (double)interval);
        w->until_sample += w->rest_of_interval + point;
        w->rest_of_interval = interval - point;
    }
    return weight;
}

static float pick_buffer(walker *w)
{
    double chance = fmin(1, BUFFERS_ALL_PICKED / (double)++w->buffers);
    w->buffer_chances += chance;
    if (w->buffer_chances < 1)
        return 0;
    w->buffer_chances -= 1;
    return (float)(1 / chance);
}

/* For an object that is met for the first time. It becomes a target if it is sampled. */
static void count_object(walker *w, jlong *tag, jlong class_tag, jlong size)
{
    heap_graph *graph = w->graph;
    w->result.reached_bytes += size;
    double weight = w->plan->existing_interval ? sample_existing(w, size) : 0;
    float buffers =
        heap_facts_of(graph, (uint64_t)class_tag)->is_direct_buffer ? pick_buffer(w) : 0;
    if (weight == 0 && buffers == 0)
        return;
    if (index_of(*tag) == 0) {
        if (*tag != 0 || !jfr_vec_push(&graph->tagged, (heap_tagged){0}))
            return;
        *tag = (jlong)graph->tagged.count - 1;
    }
    heap_tagged *tagged = &graph->tagged.items[*tag];
    tagged->existing_weight = weight;
    tagged->buffer_weight = buffers;
    tagged->is_target = true;
}

/* In the pause, where nothing but the tags and our own memory may be touched. */
static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                 jlong class_tag, jlong holder_class, jlong size, jlong *tag,
                                 jlong *holder_tag, jint length, void *context)
{
    walker *w = context;
    heap_graph *graph = w->graph;
    if (w->steps++ % STEPS_PER_CHECK == 0) {
        count_memory(w);
        if (is_out_of_time(w))
            return give_up(w, HEAP_SEARCH_OUT_OF_TIME);
    }
    bool by_tags = w->plan->tags_everything;
    uint64_t key = by_tags ? (uint64_t)*tag * 8 : address_beside(tag, size, class_tag);
    if (!by_tags && !key) {
        w->result.lacks_addresses = true;
        return give_up(w, HEAP_SEARCH_FAILED);
    }
    if (holder_tag) {
        uint64_t holder = holder_tag == tag ? key : key_of_holder(w, holder_tag);
        if (holder != w->visiting && !begin_visit(w, holder, holder_class, *holder_tag))
            return JVMTI_VISIT_ABORT;
    }
    heap_edge edge = {key, holder_tag ? w->node : 0, 0, holder_tag ? w->skipped : 0, (uint8_t)kind};
    if (!find_place(w, info, holder_class, *tag, &edge))
        return 0;

    bool is_leaf = heap_facts_of(graph, (uint64_t)class_tag)->is_leaf;
    /* So that a huge array leaves room to follow some of its elements to their ends. */
    bool has_room = !w->is_full && !(w->is_nearly_full && w->pending.count > LARGE_ARRAY &&
                                     kind == JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT && edge.place > 64);
    uint8_t *mark = key ? heap_mark_byte(&w->marks, key, !w->is_full) : NULL;
    bool is_new = !mark || !(*mark & heap_mark_bit(key));
    if (is_new && !has_room && *tag == 0)
        return leave_unvisited(w);
    if (is_new && (mark || !key))
        count_object(w, tag, class_tag, size);
    if (!key) {
        *tag = *tag ? *tag : FIRST_PLAIN_TAG + w->plain_tags++;
        edge.key = (uint64_t)*tag * 8;
        mark = heap_mark_byte(&w->marks, edge.key, true);
    }
    if (!mark)
        return leave_unvisited(w);
    *mark |= heap_mark_bit(edge.key);

    uint32_t index = index_of(*tag);
    if (index && is_new) {
        heap_tagged *tagged = &graph->tagged.items[index];
        tagged->key = edge.key;
        tagged->size = size;
        tagged->type = index_of(class_tag);
        tagged->length = length;
    }
    reference found = {edge, length, index, is_new, is_leaf};
    bool ok = !holder_tag && w->visiting ? jfr_vec_push(&w->locals, found) : follow(w, &found);
    return !ok ? leave_unvisited(w) : is_new && !is_leaf ? JVMTI_VISIT_OBJECTS : 0;
}

heap_walk_result heap_walk(jvmtiEnv *jvmti, heap_graph *graph, const heap_walk_plan *plan)
{
    static const jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_reference};
    walker w = {.graph = graph, .plan = plan, .result.end = HEAP_SEARCH_COMPLETE};
    w.random = jfr_hash_seed();
    w.buffer_chances = agent_random(&w.random);
    w.until_sample = (int64_t)(agent_random(&w.random) * (double)plan->existing_interval);
    w.rest_of_interval = plan->existing_interval - w.until_sample;
    if (!jfr_vec_push(&graph->nodes, (heap_node){0}) ||
        (*jvmti)->FollowReferences(jvmti, 0, NULL, NULL, &callbacks, &w) != JVMTI_ERROR_NONE)
        w.result.end = HEAP_SEARCH_FAILED;
    w.result.pause_ns = w.result.paused_at ? agent_now() - w.result.paused_at : 0;
    count_memory(&w);
    heap_marks_free(&w.marks);
    jfr_vec_free(&w.pending);
    jfr_vec_free(&w.locals);
    return w.result;
}
