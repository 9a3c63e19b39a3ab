#include "agent/heap/snapshot.h"

#include "agent/heap/chains.h"

#include <math.h>

static void write_sample(agent_recording *recording, const heap_candidate *sample, heap_chain chain,
                         int64_t time, int64_t duration)
{
    const agent_site *site = &sample->site;
    agent_write(recording, AGENT_OLD_OBJECT_SAMPLE, jfr_arg_long(time), jfr_arg_long(duration),
                jfr_arg_id(site->thread ? agent_thread_id(recording, site->thread) : 0),
                jfr_arg_id(site->trace ? agent_trace_id(recording, site->trace) : 0),
                jfr_arg_long(sample->allocated_at), jfr_arg_long(sample->size),
                jfr_arg_long(time - sample->allocated_at), jfr_arg_long(sample->heap_used),
                jfr_arg_id(chain.object), jfr_arg_long(sample->length), jfr_arg_id(chain.root),
                jfr_arg_long(llround(sample->weight)), jfr_arg_long((int64_t)sample->id));
    agent_write_site_labels(recording, &sample->site, sample->allocated_at);
}

/* The lowest since the last snapshot, for a small object. */
static double take_admission_probability(heap_live *live, const agent_options *options)
{
    double usual_weight = (double)JFR_MAX(options->live_bytes, 16);
    double probability = usual_weight / fmax(live->highest_threshold, usual_weight);
    live->highest_threshold = live->threshold;
    return probability;
}

/* True if each has a path. */
static bool write_samples(heap_live *live, agent_recording *recording, int64_t time,
                          int64_t duration)
{
    const heap_candidates *lists[] = {&live->existing, &live->survivors};
    bool all_found = true;
    for (size_t at = 0; at < JFR_COUNT_OF(lists); at++) {
        JFR_VEC_FOR_EACH (sample, lists[at]) {
            write_sample(recording, sample, heap_write_chain(&live->paths, recording, sample), time,
                         duration);
            all_found &= sample->path != 0;
        }
    }
    JFR_VEC_FOR_EACH (buffer, &live->buffers) {
        heap_chain chain = heap_write_chain(&live->paths, recording, buffer);
        agent_write(recording, AGENT_DIRECT_BUFFER, jfr_arg_long(time), jfr_arg_id(chain.object),
                    jfr_arg_id(chain.root), jfr_arg_long(buffer->size),
                    jfr_arg_long(llround(buffer->weight)), jfr_arg_long((int64_t)buffer->id));
    }
    return all_found;
}

void heap_write_snapshot(heap_live *live, agent_recording *recording, const char *reason,
                         heap_search_scope scope)
{
    static const char *const ends[] = {
        [HEAP_SEARCH_COMPLETE] = "complete",
        [HEAP_SEARCH_OUT_OF_TIME] = "pause budget",
        [HEAP_SEARCH_OUT_OF_MEMORY] = "memory budget",
        [HEAP_SEARCH_FAILED] = "failed",
    };
    heap_live_update(live, recording, true);
    int64_t time = agent_now(), used = heap_used_bytes(&live->collections), duration = 0;
    if (scope != HEAP_NO_SEARCH) {
        live->searched_at = time;
        heap_search_roots(live, recording, scope);
        duration = agent_now() - time;
    }
    const heap_walk_result *search = &live->search;
    bool all_found = write_samples(live, recording, time, duration);
    int64_t direct_used = heap_direct_used(&live->direct, recording->jni, true);
    agent_write(recording, AGENT_SNAPSHOT, jfr_arg_long(time), jfr_arg_long(duration),
                jfr_arg_text(reason),
                jfr_arg_long((int64_t)(live->existing.count + live->survivors.count)),
                jfr_arg_double(take_admission_probability(live, &recording->options)),
                jfr_arg_long(used), jfr_arg_long(search->end > HEAP_SEARCH_COMPLETE && !all_found),
                jfr_arg_long(live->collections.max_heap_bytes),
                jfr_arg_long(live->used_after_collection), jfr_arg_long(direct_used),
                jfr_arg_long(live->direct.max_bytes), jfr_arg_long(live->searched_at),
                jfr_arg_text(ends[search->end]), jfr_arg_long(search->pause_ns),
                jfr_arg_long(search->memory_bytes), jfr_arg_long(search->reached_bytes));
    recording->must_persist = true;
}
