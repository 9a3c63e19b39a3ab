#include "shrink/batch.h"

#include "base/units.h"

enum {
    CLOCK_TOLERANCE_NS = 10000,
};

/* By how much the first clock is off at the other's start. */
static __int128_t clock_error_ns(const jfr_chunk_facts *first, const jfr_chunk_facts *other)
{
    __int128_t ticks = (__int128_t)other->start_ticks - first->start_ticks;
    __int128_t error =
        first->start_ns + ticks * NS_PER_SECOND / first->ticks_per_second - other->start_ns;
    return error < 0 ? -error : error;
}

/* JDK 17 reads a chunk's clock only when the metadata id changes. Joining across such a change
 * would alter the times that it shows, unless the clocks are the very same. */
static bool clocks_agree(const jfr_chunk_facts *first, const jfr_chunk_facts *next)
{
    int64_t tolerance = first->metadata_id == next->metadata_id ? CLOCK_TOLERANCE_NS : 0;
    return first->ticks_per_second == next->ticks_per_second && first->start_ns <= next->start_ns &&
           clock_error_ns(first, next) <= tolerance;
}

static uint64_t source_key(const value_node *node)
{
    return node->source_id ^ (uint64_t)node->type << 48;
}

static bool kept_ids_agree(const chunk_batch *batch, const reduced_chunk *reduced)
{
    for (size_t index = reduced->first_constant; index < reduced->nodes.count; index++) {
        const value_node *node = &reduced->nodes.items[index];
        if (node->policy == POOL_RENUMBERED)
            continue;
        uint32_t known = jfr_idmap_get(&batch->by_kept_id, source_key(node));
        if (known != JFR_ABSENT &&
            !fingerprint_equal(batch->constants.items[known].node->hash, node->hash))
            return false;
    }
    return true;
}

/* Whether the batch defines an id that the reduced chunk uses and leaves undefined. */
static bool would_gain_a_value(const chunk_batch *batch, const reduced_chunk *reduced)
{
    jfr_idmap dangling = {0};
    bool gains = false;
    for (size_t index = reduced->first_constant; index < reduced->nodes.count && !gains; index++) {
        const value_node *node = &reduced->nodes.items[index];
        gains = !node->is_defined && !jfr_idmap_put(&dangling, source_key(node), 0);
    }
    for (size_t at = 0; dangling.count && at < batch->constants.count && !gains; at++) {
        const value_node *node = batch->constants.items[at].node;
        gains = node->is_defined && jfr_idmap_get(&dangling, source_key(node)) != JFR_ABSENT;
    }
    jfr_idmap_free(&dangling);
    return gains;
}

/* Samples are weighed by their chunk's settings, one chunk's live objects are one snapshot, and
 * which allocation events count depends on the time that their chunks cover. */
static bool meanings_agree(const chunk_batch *batch, const reduced_chunk *reduced)
{
    return (!reduced->settings_hash || reduced->settings_hash == batch->settings_hash) &&
           !(batch->has_live_objects && reduced->has_live_objects) &&
           batch->members.items[0].reduced->has_tlab_events == reduced->has_tlab_events &&
           kept_ids_agree(batch, reduced) && !would_gain_a_value(batch, reduced);
}

bool batch_takes(const chunk_batch *batch, const reduced_chunk *reduced, uint64_t join_bytes)
{
    if (batch->members.count == 0)
        return true;
    const reduced_chunk *first = batch->members.items[0].reduced;
    return batch->size + reduced_size(reduced) < join_bytes && first->stream == reduced->stream &&
           fingerprint_equal(first->schema_fingerprint, reduced->schema_fingerprint) &&
           first->facts.major == reduced->facts.major &&
           clocks_agree(&batch->facts, &reduced->facts) && meanings_agree(batch, reduced);
}

static void count_as_duplicate(reduced_chunk *reduced, const value_node *node)
{
    if (!node->is_defined)
        return;
    reduced->types[node->type].before.count--;
    reduced->types[node->type].before.bytes -= node->source_bytes;
    size_sum_add(&reduced->duplicate, (size_sum){1, node->source_bytes});
}

/* JFR_ABSENT when memory runs out. */
static uint32_t add_constant(chunk_batch *batch, reduced_chunk *reduced, const value_node *node)
{
    uint32_t index = jfr_idmap_get(&batch->by_fingerprint, node->hash.low);
    if (index < batch->constants.count && batch->constants.items[index].node->type == node->type &&
        fingerprint_equal(batch->constants.items[index].node->hash, node->hash)) {
        batch->constants.items[index].uses += node->uses;
        count_as_duplicate(reduced, node);
        return index;
    }
    index = (uint32_t)batch->constants.count;
    batch_constant added = {node, (uint32_t)batch->members.count - 1, node->uses, 0};
    bool fits = jfr_vec_push(&batch->constants, added) &&
                jfr_idmap_put(&batch->by_fingerprint, node->hash.low, index) &&
                (node->policy == POOL_RENUMBERED ||
                 jfr_idmap_put(&batch->by_kept_id, source_key(node), index));
    return fits ? index : JFR_ABSENT;
}

static void add_facts(chunk_batch *batch, const reduced_chunk *reduced)
{
    if (batch->members.count == 1) {
        batch->facts = reduced->facts;
        batch->settings_hash = reduced->settings_hash;
    }
    __int128_t duration_ns =
        (__int128_t)reduced->facts.start_ns + reduced->facts.duration_ns - batch->facts.start_ns;
    if (duration_ns > batch->facts.duration_ns && duration_ns <= INT64_MAX)
        batch->facts.duration_ns = (int64_t)duration_ns;
    batch->size += reduced_size(reduced);
    batch->has_live_objects |= reduced->has_live_objects;
}

bool batch_add(chunk_batch *batch, reduced_chunk *reduced)
{
    size_t count = reduced->nodes.count - reduced->first_constant;
    batch_member member = {reduced, malloc((count + 1) * sizeof *member.constant_of)};
    if (!member.constant_of || !jfr_vec_push(&batch->members, member)) {
        free(member.constant_of);
        reduced_free(reduced);
        return false;
    }
    add_facts(batch, reduced);
    if (!jfr_idmap_reserve(&batch->by_fingerprint, JFR_MAX(count, batch->by_fingerprint.count)))
        return false;
    for (size_t at = 0; at < count; at++) {
        member.constant_of[at] =
            add_constant(batch, reduced, &reduced->nodes.items[reduced->first_constant + at]);
        if (member.constant_of[at] == JFR_ABSENT)
            return false;
    }
    return true;
}

void batch_free(chunk_batch *batch)
{
    JFR_VEC_FOR_EACH (member, &batch->members) {
        reduced_free(member->reduced);
        free(member->constant_of);
    }
    jfr_vec_free(&batch->members);
    jfr_vec_free(&batch->constants);
    jfr_idmap_free(&batch->by_fingerprint);
    jfr_idmap_free(&batch->by_kept_id);
    *batch = (chunk_batch){0};
}
