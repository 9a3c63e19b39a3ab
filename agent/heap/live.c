#include "agent/heap/live.h"

#include "agent/heap/weights.h"

#define MAX_TRACE_BYTES ((size_t)64 << 20)
#define MAX_ARRIVING_BYTES ((size_t)8 << 20)

enum {
    YOUNG_PER_SURVIVOR = 16,
    MIN_YOUNG = 16384,
    MAX_YOUNG = 524288,
};

jfr_status heap_live_new(heap_live **out, agent_recording *recording, jfr_error *err)
{
    heap_live *live = calloc(1, sizeof *live);
    if (!live)
        return jfr_fail_nomem(err);
    live->max_survivors = (size_t)recording->options.old_objects;
    live->max_young = JFR_MAX(YOUNG_PER_SURVIVOR * live->max_survivors, (size_t)MIN_YOUNG);
    live->max_young = JFR_MIN(live->max_young, (size_t)MAX_YOUNG);
    live->random = jfr_hash_seed();
    container_find(&live->container, "");
    agent_queue_init(&live->arriving, MAX_ARRIVING_BYTES);
    jfr_status status =
        heap_collections_init(&live->collections, agent_jvm_get(), recording->jni, err);
    if (status == JFR_OK && !agent_repository_init(&live->traces, MAX_TRACE_BYTES))
        status = jfr_fail_nomem(err);
    if (status == JFR_OK)
        *out = live;
    else
        heap_live_free(live, recording->jni);
    return status;
}

static void free_list(heap_candidates *list, JNIEnv *jni)
{
    heap_release_candidates(list->items, list->count, jni);
    jfr_vec_free(list);
}

void heap_live_forget_paths(heap_live *live, JNIEnv *jni)
{
    JFR_VEC_FOR_EACH (sample, &live->survivors)
        sample->path = 0;
    JFR_VEC_FOR_EACH (sample, &live->existing)
        sample->path = 0;
    free_list(&live->buffers, jni);
    heap_paths_free(&live->paths);
}

void heap_live_free(heap_live *live, JNIEnv *jni)
{
    size_t count;
    heap_candidate *arrived = agent_queue_take(&live->arriving, sizeof *arrived, &count);
    heap_release_candidates(arrived, count, jni);
    heap_live_forget_paths(live, jni);
    free_list(&live->nursery, jni);
    free_list(&live->survivors, jni);
    free_list(&live->existing, jni);
    heap_direct_free(&live->direct, jni);
    agent_queue_free(&live->arriving);
    heap_collections_free(&live->collections, jni);
    agent_table_free(&live->traces);
    free(live);
}

double heap_live_admit(const heap_live *live, double weight, double draw)
{
    double threshold = atomic_load_explicit(&live->threshold, memory_order_relaxed);
    return weight >= threshold ? weight : draw * threshold < weight ? threshold : 0;
}

void heap_live_add(heap_live *live, agent_recording *recording, JNIEnv *jni,
                   const agent_capture *capture, jobject object, int64_t size, double weight)
{
    heap_candidate candidate = {.weight = weight, .size = size, .length = INT32_MIN};
    agent_loss loss = agent_capture_keep(capture, recording, jni, &live->traces, &candidate.site);
    if (loss) {
        agent_count_loss("live", loss);
        return;
    }
    if (candidate.site.type->name[0] == '[')
        candidate.length = (*jni)->GetArrayLength(jni, object);
    candidate.allocated_at = agent_now();
    candidate.heap_used = live->collections.used_after_pause;
    candidate.object = agent_weak_reference(jni, object);
    candidate.pauses = heap_pauses();
    if (!candidate.object) {
        agent_site_release(&candidate.site);
        agent_count_loss("live", AGENT_LOSS_MEMORY);
    } else if (!agent_queue_push(&live->arriving, &candidate, sizeof candidate)) {
        heap_release_candidates(&candidate, 1, jni);
        agent_count_loss("live", AGENT_LOSS_QUEUE_FULL);
    }
}

static void keep_in(heap_candidates *list, heap_candidate *candidate, JNIEnv *jni)
{
    if (!jfr_vec_push(list, *candidate)) {
        heap_release_candidates(candidate, 1, jni);
        agent_count_loss("live", AGENT_LOSS_MEMORY);
    }
}

/* IsSameObject, unlike any other use of a weak reference, does not keep the object alive.
 * A dead candidate proves as much as a canary: the result is what they prove to be judged. */
static uint64_t remove_dead(heap_candidates *list, JNIEnv *jni)
{
    size_t kept = 0;
    uint64_t judged = 0;
    JFR_VEC_FOR_EACH (candidate, list) {
        if ((*jni)->IsSameObject(jni, candidate->object, NULL)) {
            judged = JFR_MAX(judged, candidate->pauses + 1);
            heap_release_candidates(candidate, 1, jni);
        } else {
            list->items[kept++] = *candidate;
        }
    }
    list->count = kept;
    return judged;
}

double heap_live_thin(heap_live *live, heap_candidates *list, size_t wanted, JNIEnv *jni)
{
    if (list->count <= wanted)
        return 0;
    size_t kept;
    double threshold =
        heap_thin(list->items, list->count, wanted, agent_random(&live->random), &kept);
    heap_release_candidates(list->items + kept, list->count - kept, jni);
    list->count = kept;
    return threshold;
}

void heap_live_promote(heap_live *live, JNIEnv *jni,
                       bool (*passes)(const heap_candidate *candidate, void *context),
                       void *context)
{
    size_t kept = 0;
    JFR_VEC_FOR_EACH (candidate, &live->nursery) {
        if (passes(candidate, context))
            keep_in(&live->survivors, candidate, jni);
        else
            live->nursery.items[kept++] = *candidate;
    }
    live->nursery.count = kept;
    heap_live_thin(live, &live->survivors, live->max_survivors, jni);
}

static bool is_judged(const heap_candidate *candidate, void *collections)
{
    return candidate->pauses < ((const heap_collections *)collections)->judged;
}

static void sort_out(heap_live *live, JNIEnv *jni)
{
    uint64_t judged = remove_dead(&live->nursery, jni);
    if (judged > live->collections.judged) {
        live->collections.judged = judged;
        remove_dead(&live->nursery, jni); /* That collection may have come halfway through. */
    }
    remove_dead(&live->survivors, jni);
    remove_dead(&live->existing, jni);
    remove_dead(&live->buffers, jni);
    heap_live_promote(live, jni, is_judged, &live->collections);
    agent_table_sweep(&live->traces, AGENT_SWEEP_IDLE, NULL);
}

static void bound_nursery(heap_live *live, JNIEnv *jni)
{
    size_t count = live->nursery.count;
    if (live->traces.bytes > MAX_TRACE_BYTES / 2)
        agent_table_sweep(&live->traces, AGENT_SWEEP_ALL, NULL);
    bool deep = live->traces.bytes > MAX_TRACE_BYTES / 2 && count > live->max_survivors;
    if (count <= live->max_young && !deep)
        return;
    size_t wanted = (JFR_MIN(count, live->max_young) + 1) / 2;
    double threshold = heap_live_thin(live, &live->nursery, wanted, jni);
    live->threshold = threshold;
    live->highest_threshold = JFR_MAX(live->highest_threshold, threshold);
}

static void take_arrivals(heap_live *live, JNIEnv *jni)
{
    size_t count;
    heap_candidate *arrived = agent_queue_take(&live->arriving, sizeof *arrived, &count);
    for (size_t at = 0; at < count; at++) {
        arrived[at].id = ++live->last_id;
        keep_in(&live->nursery, &arrived[at], jni);
    }
}

static void remove_before(heap_candidates *list, int64_t time, JNIEnv *jni)
{
    size_t kept = 0;
    JFR_VEC_FOR_EACH (candidate, list) {
        if (candidate->allocated_at < time)
            heap_release_candidates(candidate, 1, jni);
        else
            list->items[kept++] = *candidate;
    }
    list->count = kept;
}

void heap_live_forget_before(heap_live *live, agent_recording *recording, int64_t time)
{
    take_arrivals(live, recording->jni);
    remove_before(&live->nursery, time, recording->jni);
    remove_before(&live->survivors, time, recording->jni);
}

void heap_live_update(heap_live *live, agent_recording *recording, bool thorough)
{
    JNIEnv *jni = recording->jni;
    /* Before the look for the dead, which must not be older than the judgement. */
    bool collected = heap_collections_poll(&live->collections, jni);
    take_arrivals(live, jni);
    if (collected || thorough)
        sort_out(live, jni);
    if (collected)
        live->threshold = 0;
    bound_nursery(live, jni);
}
