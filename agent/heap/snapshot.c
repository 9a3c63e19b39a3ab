#include "agent/heap/snapshot.h"

#include "agent/heap/chains.h"

#include <math.h>

static void write_sample(agent_recording *recording, const heap_candidate *sample, heap_chain chain,
                         int64_t time, int64_t duration)
{
    agent_write(recording, AGENT_OLD_OBJECT_SAMPLE, jfr_arg_long(time), jfr_arg_long(duration),
                jfr_arg_id(agent_thread_id(recording, sample->site.thread)),
                jfr_arg_id(agent_trace_id(recording, sample->site.trace)),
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

void heap_write_snapshot(heap_live *live, agent_recording *recording, const char *reason,
                         bool with_roots)
{
    heap_live_update(live, recording, true);
    const heap_candidates *survivors = &live->survivors;
    int64_t time = agent_now();
    heap_search search = {0};
    if (with_roots && survivors->count > 0)
        heap_search_roots(&search, recording, survivors);
    int64_t duration = with_roots ? agent_now() - time : 0;
    for (size_t at = 0; at < survivors->count; at++)
        write_sample(recording, &survivors->items[at],
                     heap_write_chain(&search, recording, &survivors->items[at], at), time,
                     duration);
    agent_write(recording, AGENT_SNAPSHOT, jfr_arg_long(time), jfr_arg_long(duration),
                jfr_arg_text(reason), jfr_arg_long((int64_t)survivors->count),
                jfr_arg_double(take_admission_probability(live, &recording->options)),
                jfr_arg_long(heap_used_bytes(&live->collections)), jfr_arg_long(search.cut_short));
    heap_search_free(&search);
    recording->must_persist = true;
}
