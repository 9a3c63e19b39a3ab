#include "agent/heap/roots.h"

#include "agent/heap/weights.h"

enum {
    /* The used heap may be mostly garbage, so the walk takes more samples than are kept. */
    EXISTING_TAKEN_PER_KEPT = 4,
    MIN_EXISTING_INTERVAL = 256,
    /* GetObjectsWithTags compares each tag that it is given with each that is set. */
    MAX_EXISTING = 16384,
};

typedef struct {
    heap_live *live;
    agent_recording *recording;
    JNIEnv *jni;
    jvmtiEnv *jvmti; /* A new one each time: disposing of it is the cheapest way to drop tags. */
    heap_graph graph;
    heap_walk_plan plan;
} search;

/* The object's tag, which it gets if it has none; 0 if it is gone or memory has run out. */
static uint32_t tag_object(search *s, jobject object)
{
    jlong tag = 0;
    if (!object || (*s->jvmti)->GetTag(s->jvmti, object, &tag) != JVMTI_ERROR_NONE)
        return 0;
    if (tag == 0 && jfr_vec_push(&s->graph.tagged, (heap_tagged){0})) {
        tag = (jlong)s->graph.tagged.count - 1;
        (*s->jvmti)->SetTag(s->jvmti, object, tag);
    }
    return (uint32_t)tag;
}

static bool tag_classes_and_threads(search *s)
{
    heap_graph *graph = &s->graph;
    JNIEnv *jni = s->jni;
    jthread own = NULL;
    if (!heap_classes_list(&graph->classes, s->jvmti, jni) ||
        (*s->jvmti)->GetAllThreads(s->jvmti, &graph->thread_count, &graph->threads))
        return false;
    /* Only for -Xcheck:jni: they are there already. */
    (*jni)->EnsureLocalCapacity(jni, graph->classes.count + graph->thread_count + 64);
    (*jni)->ExceptionClear(jni);
    if ((*s->jvmti)->GetCurrentThread(s->jvmti, &own) ||
        !jfr_vec_push(&graph->tagged, (heap_tagged){0}))
        return false;
    for (jint at = 0; at < graph->classes.count; at++) {
        if (tag_object(s, graph->classes.items[at]) != (uint32_t)at + 1)
            return false;
    }
    jfieldID id_field = agent_jvm_get()->thread_id;
    s->plan.own_thread_id = (*jni)->GetLongField(jni, own, id_field);
    for (jint at = 0; at < graph->thread_count; at++) {
        uint32_t tag = tag_object(s, graph->threads[at]);
        jlong id = (*jni)->GetLongField(jni, graph->threads[at], id_field);
        if (!tag || !jfr_idmap_put(&s->plan.thread_tags, (uint64_t)id, tag))
            return false;
    }
    return true;
}

static void tag_targets(search *s, heap_candidates *samples)
{
    JFR_VEC_FOR_EACH (sample, samples) {
        jobject object = (*s->jni)->NewLocalRef(s->jni, sample->object);
        sample->tag = tag_object(s, object);
        (*s->jni)->DeleteLocalRef(s->jni, object);
        s->graph.tagged.items[sample->tag].is_target = true;
    }
}

static void thin(search *s, heap_candidates *samples, size_t wanted)
{
    if (samples->count > wanted)
        heap_thin(samples->items, samples->count, wanted, agent_random(&s->live->random),
                  &samples->count);
}

/* Gives each sample its object and its class, and drops those that have died since the walk. */
static void find_objects(search *s, heap_candidates *samples)
{
    JNIEnv *jni = s->jni;
    jfr_idmap by_tag = {0};
    jlong *wanted = calloc(samples->count + 1, sizeof *wanted), *tags = NULL;
    jobject *objects = NULL;
    jint count = 0;
    bool ok = wanted && samples->count > 0;
    for (uint32_t at = 0; ok && at < samples->count; at++) {
        wanted[at] = samples->items[at].tag;
        ok = jfr_idmap_put(&by_tag, samples->items[at].tag, at);
    }
    if (ok && (*jni)->PushLocalFrame(jni, 16) == JNI_OK) {
        if ((*s->jvmti)->GetObjectsWithTags(s->jvmti, (jint)samples->count, wanted, &count,
                                            &objects, &tags) != JVMTI_ERROR_NONE)
            count = 0;
        (*jni)->EnsureLocalCapacity(jni, count + 16);
        for (jint at = 0; at < count; at++) {
            heap_candidate *sample = &samples->items[jfr_idmap_get(&by_tag, (uint64_t)tags[at])];
            jclass type = (*jni)->GetObjectClass(jni, objects[at]);
            sample->site.type = agent_class_of(s->recording, jni, type);
            sample->object = agent_weak_reference(jni, objects[at]);
            (*jni)->DeleteLocalRef(jni, type);
        }
        (*jni)->PopLocalFrame(jni, NULL);
    }
    agent_jvmti_free(s->jvmti, objects);
    agent_jvmti_free(s->jvmti, tags);
    free(wanted);
    jfr_idmap_free(&by_tag);
    size_t kept = 0;
    JFR_VEC_FOR_EACH (sample, samples) {
        if (sample->object && sample->site.type)
            samples->items[kept++] = *sample;
        else
            heap_release_candidates(sample, 1, jni);
    }
    samples->count = kept;
}

static void add_sample(search *s, heap_candidates *samples, uint32_t tag, double weight)
{
    const heap_tagged *tagged = &s->graph.tagged.items[tag];
    heap_candidate sample = {.weight = weight,
                             .size = tagged->size,
                             .allocated_at = s->live->searched_at,
                             .heap_used = s->live->search.reached_bytes,
                             .id = ++s->live->last_id,
                             .length = tagged->length < 0 ? INT32_MIN : tagged->length,
                             .tag = tag};
    if (!jfr_vec_push(samples, sample))
        agent_count_loss("live", AGENT_LOSS_MEMORY);
}

static size_t max_existing(const heap_live *live)
{
    return JFR_MIN(live->max_survivors, (size_t)MAX_EXISTING);
}

static void take_existing(search *s)
{
    heap_live *live = s->live;
    heap_live_forget_before(live, s->recording, live->search.paused_at);
    for (uint32_t tag = 1; tag < s->graph.tagged.count; tag++) {
        if (s->graph.tagged.items[tag].existing_weight > 0)
            add_sample(s, &live->existing, tag, s->graph.tagged.items[tag].existing_weight);
    }
    thin(s, &live->existing, max_existing(live));
    find_objects(s, &live->existing);
}

static void take_buffers(search *s)
{
    heap_live *live = s->live;
    for (uint32_t tag = 1; tag < s->graph.tagged.count; tag++) {
        if (s->graph.tagged.items[tag].buffer_weight > 0)
            add_sample(s, &live->buffers, tag, s->graph.tagged.items[tag].buffer_weight);
    }
    find_objects(s, &live->buffers);
    heap_weigh_direct_buffers(&live->buffers, s->jni, s->graph.classes.direct_buffer);
    heap_live_thin(live, &live->buffers, live->max_survivors, s->jni);
}

static void find_paths(search *s)
{
    heap_live *live = s->live;
    heap_candidates *lists[] = {&live->survivors, &live->existing, &live->buffers};
    heap_tree tree;
    heap_path_builder builder = {.paths = &live->paths,
                                 .graph = &s->graph,
                                 .tree = &tree,
                                 .recording = s->recording,
                                 .jvmti = s->jvmti};
    if (!heap_tree_build(&tree, &s->graph))
        live->search.end = HEAP_SEARCH_FAILED;
    for (size_t at = 0; live->search.end != HEAP_SEARCH_FAILED && at < JFR_COUNT_OF(lists); at++) {
        JFR_VEC_FOR_EACH (sample, lists[at])
            sample->path = heap_path_to(&builder, sample->tag);
    }
    heap_path_builder_free(&builder);
    heap_tree_free(&tree);
}

static bool was_reached(const heap_candidate *candidate, void *graph)
{
    return ((const heap_graph *)graph)->tagged.items[candidate->tag].key != 0;
}

static void walk(search *s, heap_search_scope scope)
{
    heap_live *live = s->live;
    if (scope == HEAP_SEARCH_EXISTING) {
        int64_t samples = EXISTING_TAKEN_PER_KEPT * (int64_t)max_existing(live);
        s->plan.existing_interval =
            JFR_MAX(heap_used_bytes(&live->collections) / samples, MIN_EXISTING_INTERVAL);
    } else {
        tag_targets(s, &live->survivors);
        tag_targets(s, &live->existing);
    }
    if (scope == HEAP_SEARCH_YOUNG_TOO)
        tag_targets(s, &live->nursery);
    live->search = heap_walk(s->jvmti, &s->graph, &s->plan);
    if (live->search.end == HEAP_SEARCH_FAILED)
        return;
    if (scope == HEAP_SEARCH_EXISTING)
        take_existing(s);
    if (scope == HEAP_SEARCH_YOUNG_TOO)
        heap_live_promote(live, s->jni, was_reached, &s->graph);
    take_buffers(s);
    find_paths(s);
}

static void search_once(search *s, heap_search_scope scope)
{
    JavaVM *vm = agent_jvm_get()->vm;
    if ((*vm)->GetEnv(vm, (void **)&s->jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return;
    jvmtiEnv *jvmti = s->jvmti;
    if (!(*jvmti)->AddCapabilities(jvmti, &(jvmtiCapabilities){.can_tag_objects = 1}) &&
        (*s->jni)->PushLocalFrame(s->jni, 64) == JNI_OK) {
        if (tag_classes_and_threads(s))
            walk(s, scope);
        (*s->jni)->PopLocalFrame(s->jni, NULL);
    }
    heap_classes_free(&s->graph.classes, jvmti);
    agent_jvmti_free(jvmti, s->graph.threads);
    (*jvmti)->DisposeEnvironment(jvmti);
    jfr_vec_free(&s->graph.tagged);
    jfr_vec_free(&s->graph.nodes);
    jfr_vec_free(&s->graph.edges);
    jfr_idmap_free(&s->plan.thread_tags);
}

/* The search must not be what gets the container killed. */
static int64_t memory_budget(const heap_live *live, const agent_options *options)
{
    container_memory memory = container_memory_now(&live->container);
    return memory.limit ? JFR_MIN(options->roots_bytes, JFR_MAX(memory.limit - memory.used, 0) / 2)
                        : options->roots_bytes;
}

void heap_search_roots(heap_live *live, agent_recording *recording, heap_search_scope scope)
{
    static bool lacks_addresses;
    heap_live_forget_paths(live, recording->jni);
    live->search = (heap_walk_result){.end = HEAP_SEARCH_FAILED};
    while (agent_jvm_get()) {
        search s = {.live = live,
                    .recording = recording,
                    .jni = recording->jni,
                    .plan = {.pause_ns = recording->options.roots_pause_ns,
                             .memory_bytes = memory_budget(live, &recording->options),
                             .tags_everything = lacks_addresses}};
        search_once(&s, scope);
        if (lacks_addresses || !live->search.lacks_addresses)
            return;
        lacks_addresses = true;
    }
}
