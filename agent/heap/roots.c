#include "agent/heap/roots.h"

#include "agent/heap/fields.h"

#include <sys/mman.h>

enum {
    BYTES_PER_NODE = sizeof(heap_node) + 72, /* The rest is the JVM's, for the tag. */
    STEPS_PER_LOOK_AT_CLOCK = 256,
    /* The walk goes depth first, so a longer chain may be a detour that it later cuts short. */
    SHORT_CHAIN = 16,
};

static uint32_t add_node(heap_search *search)
{
    search->nodes[search->node_count] = (heap_node){.depth = HEAP_UNREACHED};
    return (uint32_t)search->node_count++;
}

/* The object's node, which is made if it has none; 0 if the object is gone. */
static uint32_t node_of(heap_search *search, jobject object)
{
    jlong tag = 0;
    if (!object || (*search->jvmti)->GetTag(search->jvmti, object, &tag) != JVMTI_ERROR_NONE)
        return 0;
    if (tag == 0) {
        tag = add_node(search);
        (*search->jvmti)->SetTag(search->jvmti, object, tag);
    }
    return (uint32_t)tag;
}

static bool is_strong_field(const heap_search *search, jlong holder_class, jint number)
{
    if (!heap_node_is_class(search, (uint64_t)holder_class))
        return false; /* Loaded a moment ago, and it could be a Reference. */
    heap_class_facts facts = search->facts[holder_class - 1];
    if (facts.sort != HEAP_CLASS_REFERENCE)
        return facts.sort != HEAP_CLASS_OPAQUE;
    return number != facts.first_field + search->referent &&
           number != facts.first_field + search->discovered;
}

static int32_t thread_node(const heap_search *search, jlong thread_id)
{
    uint32_t node = jfr_idmap_get(&search->thread_nodes, (uint64_t)thread_id);
    return node == JFR_ABSENT ? 0 : (int32_t)node;
}

/* False for a reference that keeps nothing alive, or that is the search's own. */
static bool find_place(const heap_search *search, jvmtiHeapReferenceKind kind,
                       const jvmtiHeapReferenceInfo *info, jlong holder_class, int32_t *place)
{
    switch (kind) {
    case JVMTI_HEAP_REFERENCE_FIELD:
        *place = info->field.index;
        return is_strong_field(search, holder_class, *place);
    case JVMTI_HEAP_REFERENCE_STATIC_FIELD:
        *place = info->field.index;
        return true;
    case JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT:
        *place = info->array.index;
        return true;
    case JVMTI_HEAP_REFERENCE_STACK_LOCAL:
        *place = thread_node(search, info->stack_local.thread_id);
        return true;
    case JVMTI_HEAP_REFERENCE_JNI_LOCAL:
        *place = thread_node(search, info->jni_local.thread_id);
        return info->jni_local.thread_id != search->own_thread_id;
    default:
        *place = 0;
        return true;
    }
}

/* The clock starts at the first step, since the wait for the safepoint is no part of the pause. */
static bool is_out_of_time(heap_search *search)
{
    if (search->steps++ % STEPS_PER_LOOK_AT_CLOCK != 0)
        return false;
    int64_t now = agent_now();
    search->deadline = search->deadline ? search->deadline : now + search->pause_ns;
    search->cut_short |= now > search->deadline;
    return now > search->deadline;
}

/* The JVM tells all the references of one object before it follows any. So that a huge table leaves
 * room to follow some of its entries to their ends, no object may use more than half of what is
 * left. */
static bool has_room_below(heap_search *search, uint32_t holder)
{
    if (holder != search->holder_in_turn) {
        search->holder_in_turn = holder;
        search->nodes_before_turn = search->node_count;
    }
    bool has_room =
        search->node_count - search->nodes_before_turn < search->max_nodes - search->node_count;
    search->cut_short |= !has_room;
    return has_room;
}

/* In the pause, where nothing but the tags and our own memory may be touched. */
static jint JNICALL on_reference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo *info,
                                 jlong class_tag, jlong holder_class, jlong size, jlong *tag,
                                 jlong *holder_tag, jint length, void *context)
{
    (void)size;
    heap_search *search = context;
    int32_t place;
    if (search->unsettled == 0 || is_out_of_time(search))
        return JVMTI_VISIT_ABORT;
    uint32_t holder = holder_tag ? (uint32_t)*holder_tag : 0;
    if (!find_place(search, kind, info, holder_class, &place) ||
        (holder_tag && search->nodes[holder].depth == HEAP_UNREACHED))
        return 0;
    uint32_t type = heap_node_is_class(search, (uint64_t)class_tag) ? (uint32_t)class_tag : 0;
    if (*tag == 0) {
        if ((type && search->facts[type - 1].sort == HEAP_CLASS_LEAF) ||
            !has_room_below(search, holder))
            return 0;
        *tag = add_node(search);
    }
    heap_node *node = &search->nodes[*tag];
    uint32_t depth = holder ? search->nodes[holder].depth + 1 : 0;
    node->type = type;
    if (depth < node->depth) {
        search->unsettled -= node->is_target && node->depth > SHORT_CHAIN && depth <= SHORT_CHAIN;
        *node = (heap_node){holder, type, depth, place, length, (uint8_t)kind, node->is_target};
    }
    return JVMTI_VISIT_OBJECTS;
}

static bool is_leaf(const char *signature)
{
    static const char *const boxes[] = {"Ljava/lang/Integer;", "Ljava/lang/Long;",
                                        "Ljava/lang/Double;", "Ljava/lang/Float;"};
    for (size_t at = 0; at < JFR_COUNT_OF(boxes); at++) {
        if (strcmp(signature, boxes[at]) == 0)
            return true;
    }
    return signature[0] == '[' && strlen(signature) == 2;
}

static heap_class_facts learn_class(heap_search *search, jclass type, jclass reference)
{
    JNIEnv *jni = search->jni;
    if ((*jni)->IsAssignableFrom(jni, type, reference)) {
        int32_t first = heap_first_field_number(search->jvmti, jni, type);
        return (heap_class_facts){first < 0 ? HEAP_CLASS_OPAQUE : HEAP_CLASS_REFERENCE, first};
    }
    char *signature = NULL;
    (*search->jvmti)->GetClassSignature(search->jvmti, type, &signature, NULL);
    bool leaf = signature && is_leaf(signature);
    agent_jvmti_free(search->jvmti, signature);
    return (heap_class_facts){leaf ? HEAP_CLASS_LEAF : HEAP_CLASS_ORDINARY, 0};
}

/* The classes of the built-in loaders are never unloaded, so a chain may as well end there. */
static bool is_permanent(heap_search *search, jclass type, jclass built_in_loader)
{
    JNIEnv *jni = search->jni;
    jobject loader = NULL;
    if ((*search->jvmti)->GetClassLoader(search->jvmti, type, &loader) != JVMTI_ERROR_NONE)
        return false;
    bool permanent =
        !loader || (built_in_loader && (*jni)->IsInstanceOf(jni, loader, built_in_loader));
    (*jni)->DeleteLocalRef(jni, loader);
    return permanent;
}

static bool tag_classes(heap_search *search)
{
    jclass reference = agent_find_class(search->jni, "java/lang/ref/Reference");
    jclass built_in_loader =
        agent_find_class(search->jni, "jdk/internal/loader/BuiltinClassLoader");
    if (!reference)
        return false;
    search->referent = heap_field_position(search->jvmti, reference, "referent");
    search->discovered = heap_field_position(search->jvmti, reference, "discovered");
    for (jint at = 0; at < search->class_count; at++) {
        jclass type = search->classes[at];
        uint32_t node = add_node(search);
        (*search->jvmti)->SetTag(search->jvmti, type, node);
        search->facts[at] = learn_class(search, type, reference);
        if (is_permanent(search, type, built_in_loader))
            search->nodes[node] = (heap_node){.kind = JVMTI_HEAP_REFERENCE_SYSTEM_CLASS};
    }
    return search->referent >= 0 && search->discovered >= 0;
}

static bool tag_threads(heap_search *search)
{
    JNIEnv *jni = search->jni;
    jfieldID id_field = agent_jvm_get()->thread_id;
    jthread own = NULL;
    if ((*search->jvmti)->GetCurrentThread(search->jvmti, &own) != JVMTI_ERROR_NONE)
        return false;
    search->own_thread_id = (*jni)->GetLongField(jni, own, id_field);
    for (jint at = 0; at < search->thread_count; at++) {
        uint32_t node = add_node(search);
        (*search->jvmti)->SetTag(search->jvmti, search->threads[at], node);
        jlong id = (*jni)->GetLongField(jni, search->threads[at], id_field);
        if (!jfr_idmap_put(&search->thread_nodes, (uint64_t)id, node))
            return false;
    }
    return true;
}

static void tag_targets(heap_search *search, const heap_candidates *survivors)
{
    JNIEnv *jni = search->jni;
    for (size_t at = 0; at < survivors->count; at++) {
        jobject object = (*jni)->NewLocalRef(jni, survivors->items[at].object);
        uint32_t index = search->targets[at] = node_of(search, object);
        (*jni)->DeleteLocalRef(jni, object);
        heap_node *node = &search->nodes[index];
        if (index && !node->is_target) {
            node->is_target = true;
            search->unsettled += node->depth == HEAP_UNREACHED;
        }
    }
}

/* A new environment each time, because disposing of it is the cheapest way to be rid of the tags.
 */
static bool list_classes_and_threads(heap_search *search, JNIEnv *jni)
{
    JavaVM *vm = agent_jvm_get()->vm;
    jvmtiEnv *jvmti;
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return false;
    search->jvmti = jvmti;
    if ((*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_tag_objects = 1}) ||
        (*jni)->PushLocalFrame(jni, 64) != JNI_OK)
        return false;
    search->jni = jni;
    if ((*jvmti)->GetLoadedClasses(jvmti, &search->class_count, &search->classes) ||
        (*jvmti)->GetAllThreads(jvmti, &search->thread_count, &search->threads))
        return false;
    /* Only for -Xcheck:jni: they are there already. */
    (*jni)->EnsureLocalCapacity(jni, search->class_count + search->thread_count + 64);
    (*jni)->ExceptionClear(jni);
    return true;
}

/* The nodes are reserved at once and touched as needed, so nothing is copied in the pause. */
static bool make_room(heap_search *search, size_t target_count, int64_t budget_bytes)
{
    size_t given = 1 + (size_t)search->class_count + (size_t)search->thread_count + target_count;
    size_t max = JFR_MAX((size_t)budget_bytes / BYTES_PER_NODE, given);
    max = JFR_MIN(max, (size_t)INT32_MAX);
    void *nodes = mmap(NULL, max * sizeof(heap_node), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (nodes == MAP_FAILED)
        return false;
    search->nodes = nodes;
    search->max_nodes = max;
    add_node(search);
    search->facts = calloc((size_t)search->class_count, sizeof *search->facts);
    search->targets = calloc(target_count, sizeof *search->targets);
    return search->facts && search->targets;
}

void heap_search_roots(heap_search *search, agent_recording *recording,
                       const heap_candidates *survivors)
{
    static const jvmtiHeapCallbacks callbacks = {.heap_reference_callback = on_reference};
    *search = (heap_search){.pause_ns = recording->options.roots_pause_ns};
    if (!agent_jvm_get() || !list_classes_and_threads(search, recording->jni) ||
        !make_room(search, survivors->count, recording->options.roots_bytes) ||
        !tag_classes(search) || !tag_threads(search)) {
        search->cut_short = true;
        return;
    }
    tag_targets(search, survivors);
    search->nodes_before_turn = search->node_count;
    jvmtiEnv *jvmti = search->jvmti;
    jvmtiError code = (*jvmti)->FollowReferences(jvmti, 0, NULL, NULL, &callbacks, search);
    bool all_found = true;
    for (size_t at = 0; at < survivors->count; at++)
        all_found &=
            !search->targets[at] || search->nodes[search->targets[at]].depth != HEAP_UNREACHED;
    search->cut_short = (search->cut_short || code != JVMTI_ERROR_NONE) && !all_found;
}

void heap_search_free(heap_search *search)
{
    if (!search->jvmti)
        return;
    agent_jvmti_free(search->jvmti, search->classes);
    agent_jvmti_free(search->jvmti, search->threads);
    if (search->jni)
        (*search->jni)->PopLocalFrame(search->jni, NULL);
    (*search->jvmti)->DisposeEnvironment(search->jvmti);
    if (search->nodes)
        munmap(search->nodes, search->max_nodes * sizeof(heap_node));
    free(search->facts);
    free(search->targets);
    jfr_idmap_free(&search->thread_nodes);
    jfr_idmap_free(&search->written_fields);
}
