#include "agent/heap/paths.h"

#include "agent/heap/fields.h"

enum {
    LONGEST_WHOLE_RUN = 32, /* Of objects of one class, as in a linked list. */
    STEPS_PER_END_OF_RUN = 4,
    MAX_HOPS = 2 * (2 * HEAP_STEPS_PER_END + 1), /* Both ends, and up to two for each node. */
};

/* A step before its names are known. */
typedef struct {
    uint32_t node;
    uint32_t down_list; /* If not 0, the object is this many links down the list from the node. */
    heap_edge edge;     /* Its kind is 0 and its place a count where objects are left out. */
} hop;

static uint32_t begin_text(heap_paths *paths)
{
    if (paths->texts.size == 0)
        jfr_buffer_put_u8(&paths->texts, 0);
    return (uint32_t)paths->texts.size;
}

static uint32_t end_text(heap_paths *paths, uint32_t offset)
{
    jfr_buffer_put_u8(&paths->texts, 0);
    return paths->texts.failed ? 0 : offset;
}

static uint32_t add_text(heap_paths *paths, const char *prefix, const char *text)
{
    uint32_t offset = begin_text(paths);
    jfr_buffer_printf(&paths->texts, "%s%s", prefix, text);
    return end_text(paths, offset);
}

static uint32_t describe_class(heap_path_builder *b, const char *prefix, uint32_t tag,
                               const char *field)
{
    char *signature = NULL;
    (*b->jvmti)->GetClassSignature(b->jvmti, b->graph->classes.items[tag - 1], &signature, NULL);
    if (!signature)
        return 0;
    char *name = signature + (signature[0] == 'L');
    if (name != signature)
        name[strlen(name) - 1] = '\0';
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '.';
    uint32_t text = begin_text(b->paths);
    jfr_buffer_printf(&b->paths->texts, "%s%s%s%s", prefix, name, *field ? "." : "", field);
    agent_jvmti_free(b->jvmti, signature);
    return end_text(b->paths, text);
}

static uint32_t describe_thread(heap_path_builder *b, uint32_t tag)
{
    jvmtiThreadInfo info;
    JNIEnv *jni = b->recording->jni;
    jthread thread = b->graph->threads[tag - (uint32_t)b->graph->classes.count - 1];
    if ((*b->jvmti)->GetThreadInfo(b->jvmti, thread, &info) != JVMTI_ERROR_NONE)
        return 0;
    uint32_t text = add_text(b->paths, "Thread Name: ", info.name ? info.name : "");
    agent_jvmti_free(b->jvmti, info.name);
    (*jni)->DeleteLocalRef(jni, info.thread_group);
    (*jni)->DeleteLocalRef(jni, info.context_class_loader);
    return text;
}

/* None unless it is a class or a thread. */
static uint32_t describe(heap_path_builder *b, uint32_t tag)
{
    if (heap_tag_is_class(b->graph, tag))
        return describe_class(b, "Class Name: ", tag, "");
    return heap_tag_is_thread(b->graph, tag) ? describe_thread(b, tag) : 0;
}

/* By the field that holds the ThreadLocal. */
static uint32_t describe_variable(heap_path_builder *b, uint64_t key)
{
    uint32_t node = jfr_idmap_get(&b->tree->nodes_by_key, key);
    if (node == JFR_ABSENT)
        return 0;
    const heap_edge *edge = &b->tree->branches[node].edge;
    const heap_node *holder = &b->graph->nodes.items[edge->holder];
    uint32_t type = edge->kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD ? holder->tag
                    : edge->kind == JVMTI_HEAP_REFERENCE_FIELD      ? holder->type
                                                                    : 0;
    if (!heap_tag_is_class(b->graph, type))
        return 0;
    jint modifiers;
    char *field = heap_field_name(b->jvmti, b->recording->jni, b->graph->classes.items[type - 1],
                                  edge->place, &modifiers);
    uint32_t text = field ? describe_class(b, "ThreadLocal: ", type, field) : 0;
    agent_jvmti_free(b->jvmti, field);
    return text;
}

/* For the step that is about to be added. */
static void name_field(heap_path_builder *b, uint32_t type, int32_t number, heap_step *step)
{
    uint64_t key = (uint64_t)type << 32 | (uint32_t)number;
    uint32_t known = jfr_idmap_get(&b->known_fields, key);
    if (known != JFR_ABSENT) {
        step->detail = b->paths->steps.items[known].detail;
        step->place = b->paths->steps.items[known].place;
        return;
    }
    jint modifiers = 0;
    char *name = NULL;
    if (heap_tag_is_class(b->graph, type))
        name = heap_field_name(b->jvmti, b->recording->jni, b->graph->classes.items[type - 1],
                               number, &modifiers);
    step->detail = name ? add_text(b->paths, "", name) : 0;
    step->place = modifiers;
    agent_jvmti_free(b->jvmti, name);
    jfr_idmap_put(&b->known_fields, key, (uint32_t)b->paths->steps.count);
}

static uint32_t add_step(heap_path_builder *b, const hop *h, uint32_t holder)
{
    heap_paths *paths = b->paths;
    uint64_t key = jfr_hash_u64((uint64_t)h->node << 32 | holder, 1) + h->down_list;
    uint32_t known = jfr_idmap_get(&b->known_steps, key);
    if (known != JFR_ABSENT)
        return known;
    if (!jfr_vec_reserve(&paths->steps, paths->steps.count + 2))
        return 0;
    if (paths->steps.count == 0)
        paths->steps.items[paths->steps.count++] = (heap_step){0};
    const heap_graph *graph = b->graph;
    const heap_node *node = &graph->nodes.items[h->node];
    const heap_node *above = &graph->nodes.items[h->edge.holder];
    uint32_t index = (uint32_t)paths->steps.count;
    heap_step step = {.holder = holder,
                      .number = h->down_list ? (uint32_t)graph->nodes.count + index : h->node,
                      .description = h->down_list ? 0 : describe(b, node->tag),
                      .length = node->length,
                      .kind = h->edge.kind,
                      .place = h->edge.place};
    if (node->variable)
        step.description = describe_variable(b, node->variable);
    if (heap_tag_is_class(graph, node->type))
        step.type =
            agent_class_of(b->recording, b->recording->jni, graph->classes.items[node->type - 1]);
    if (!holder)
        step.detail = describe(b, (uint32_t)h->edge.place);
    else if (step.kind == JVMTI_HEAP_REFERENCE_FIELD)
        name_field(b, above->type, h->edge.place, &step);
    else if (step.kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD)
        name_field(b, above->tag, h->edge.place, &step);
    paths->steps.items[paths->steps.count++] = step;
    jfr_idmap_put(&b->known_steps, key, index);
    return index;
}

static uint32_t holder_of(const heap_path_builder *b, uint32_t node)
{
    return b->tree->branches[node].edge.holder;
}

/* The node at which a path resumes, if this one lies deep in a long run of its class; or 0. */
static uint32_t upper_end_of_run(const heap_path_builder *b, uint32_t node)
{
    const heap_node *nodes = b->graph->nodes.items;
    uint32_t last[STEPS_PER_END_OF_RUN], count = 0;
    for (uint32_t at = node; at && nodes[at].type == nodes[node].type; at = holder_of(b, at))
        last[count++ % STEPS_PER_END_OF_RUN] = at;
    return count + STEPS_PER_END_OF_RUN - 1 > LONGEST_WHOLE_RUN ? last[count % STEPS_PER_END_OF_RUN]
                                                                : 0;
}

static heap_edge gap(uint32_t holder, uint32_t left_out)
{
    return (heap_edge){.holder = holder, .place = (int32_t)left_out};
}

/* From the node up to its root. */
static size_t list_hops(const heap_path_builder *b, uint32_t node, hop hops[static MAX_HOPS])
{
    const heap_branch *branches = b->tree->branches;
    const heap_node *nodes = b->graph->nodes.items;
    size_t count = 0;
    for (uint32_t visited = 1, run = 1; node; visited++) {
        const heap_branch *branch = &branches[node];
        heap_edge edge = branch->edge;
        uint32_t resume = run == STEPS_PER_END_OF_RUN ? upper_end_of_run(b, node) : 0;
        if (visited >= HEAP_STEPS_PER_END && branch->depth > HEAP_STEPS_PER_END + 1)
            resume = branch->top;
        if (resume)
            edge = gap(resume, branch->length - branches[resume].length - 1);
        hops[count++] = (hop){node, 0, edge};
        if (edge.skipped)
            hops[count++] = (hop){edge.holder, edge.skipped, gap(edge.holder, edge.skipped - 1)};
        run = nodes[edge.holder].type == nodes[node].type ? run + 1 : 1;
        node = edge.holder;
    }
    return count;
}

uint32_t heap_path_to(heap_path_builder *builder, uint32_t tag)
{
    hop hops[MAX_HOPS];
    size_t count = list_hops(builder, heap_tree_node_of(builder->tree, builder->graph, tag), hops);
    uint32_t step = 0;
    while (count > 0 && (step = add_step(builder, &hops[--count], step)))
        continue;
    return step;
}

void heap_path_builder_free(heap_path_builder *builder)
{
    jfr_idmap_free(&builder->known_steps);
    jfr_idmap_free(&builder->known_fields);
}

void heap_paths_free(heap_paths *paths)
{
    JFR_VEC_FOR_EACH (step, &paths->steps)
        agent_entry_release(step->type);
    jfr_vec_free(&paths->steps);
    jfr_buffer_free(&paths->texts);
    *paths = (heap_paths){0};
}
