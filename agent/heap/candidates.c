#include "agent/heap/candidates.h"

void heap_release_candidates(heap_candidate *candidates, size_t count, JNIEnv *jni)
{
    for (size_t at = 0; at < count; at++) {
        if (candidates[at].object)
            (*jni)->DeleteWeakGlobalRef(jni, candidates[at].object);
        agent_site_release(&candidates[at].site);
    }
}

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* Traces that end alike are neighbours, so the total of an allocating method is kept too. */
static int compare_traces(const agent_trace *a, const agent_trace *b)
{
    for (uint32_t at = 0; a != b && at < a->count && at < b->count; at++) {
        int order =
            compare_numbers((uintptr_t)a->frames[at].method, (uintptr_t)b->frames[at].method);
        order = order ? order
                      : compare_numbers((uint32_t)a->frames[at].bci, (uint32_t)b->frames[at].bci);
        if (order)
            return order;
    }
    return a == b ? 0 : compare_numbers(a->count, b->count);
}

static int by_trace_and_age(const void *left, const void *right)
{
    const heap_candidate *a = left, *b = right;
    int order = compare_traces(a->site.trace, b->site.trace);
    return order ? order : compare_numbers(a->id, b->id);
}

/* Where the chances, min(1, weight / threshold), add up to `wanted`. Each round sets aside those
 * that are sure to stay, which can only lower it. */
static double find_threshold(const heap_candidate *candidates, size_t count, size_t wanted)
{
    double threshold = __builtin_inf();
    for (;;) {
        double light_weight = 0;
        size_t heavy = 0;
        for (size_t at = 0; at < count; at++) {
            if (candidates[at].weight >= threshold)
                heavy++;
            else
                light_weight += candidates[at].weight;
        }
        if (heavy >= wanted || light_weight / (double)(wanted - heavy) >= threshold)
            return threshold;
        threshold = light_weight / (double)(wanted - heavy);
    }
}

double heap_thin(heap_candidate *candidates, size_t count, size_t wanted, double draw, size_t *kept)
{
    qsort(candidates, count, sizeof *candidates, by_trace_and_age);
    double threshold = find_threshold(candidates, count, wanted), reached = draw * threshold;
    *kept = 0;
    for (size_t at = 0; at < count && *kept < wanted; at++) {
        heap_candidate candidate = candidates[at];
        if (candidate.weight < threshold) {
            reached += candidate.weight;
            if (reached < threshold)
                continue;
            reached -= threshold;
            candidate.weight = threshold;
        }
        candidates[at] = candidates[*kept];
        candidates[(*kept)++] = candidate;
    }
    return threshold;
}
