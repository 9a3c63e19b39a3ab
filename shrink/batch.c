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

/* JDK 17 takes up a chunk's clock only when the metadata id changes. Joining across such a change
 * would alter the times that it shows, unless the clocks are the very same. */
static bool clocks_agree(const jfr_chunk_facts *first, const jfr_chunk_facts *next)
{
    int64_t tolerance = first->metadata_id == next->metadata_id ? CLOCK_TOLERANCE_NS : 0;
    return first->ticks_per_second == next->ticks_per_second && first->start_ns <= next->start_ns &&
           clock_error_ns(first, next) <= tolerance;
}

static uint64_t source_key(const part_node *node)
{
    return node->source_id ^ (uint64_t)node->type << 48;
}

static bool kept_ids_agree(const part_batch *batch, const chunk_part *part)
{
    for (size_t index = part->first_constant; index < part->nodes.count; index++) {
        const part_node *node = &part->nodes.items[index];
        if (node->policy == POOL_RENUMBERED)
            continue;
        uint32_t known = jfr_idmap_get(&batch->by_kept_id, source_key(node));
        if (known != JFR_ABSENT &&
            !fingerprint_equal(batch->constants.items[known].node->print, node->print))
            return false;
    }
    return true;
}

/* Whether the batch defines an id that the part uses and leaves undefined. */
static bool would_gain_a_value(const part_batch *batch, const chunk_part *part)
{
    jfr_idmap dangling = {0};
    bool gains = false;
    for (size_t index = part->first_constant; index < part->nodes.count && !gains; index++) {
        const part_node *node = &part->nodes.items[index];
        gains = !node->is_defined && !jfr_idmap_put(&dangling, source_key(node), 0);
    }
    for (size_t at = 0; dangling.count && at < batch->constants.count && !gains; at++) {
        const part_node *node = batch->constants.items[at].node;
        gains = node->is_defined && jfr_idmap_get(&dangling, source_key(node)) != JFR_ABSENT;
    }
    jfr_idmap_free(&dangling);
    return gains;
}

/* Samples are weighed by their chunk's settings, one chunk's live objects are one snapshot, and
 * which allocation events count depends on the time that their chunks cover. */
static bool meanings_agree(const part_batch *batch, const chunk_part *part)
{
    return (!part->settings_hash || part->settings_hash == batch->settings_hash) &&
           !(batch->has_live_objects && part->has_live_objects) &&
           batch->members.items[0].part->has_tlab_events == part->has_tlab_events &&
           kept_ids_agree(batch, part) && !would_gain_a_value(batch, part);
}

bool batch_takes(const part_batch *batch, const chunk_part *part, uint64_t join_bytes)
{
    if (batch->members.count == 0)
        return true;
    const chunk_part *first = batch->members.items[0].part;
    return batch->size + part_size(part) < join_bytes && first->stream == part->stream &&
           fingerprint_equal(first->schema_print, part->schema_print) &&
           first->facts.major == part->facts.major && clocks_agree(&batch->facts, &part->facts) &&
           meanings_agree(batch, part);
}

static void count_as_duplicate(chunk_part *part, const part_node *node)
{
    if (!node->is_defined)
        return;
    part->types[node->type].before.count--;
    part->types[node->type].before.bytes -= node->source_bytes;
    tally_add(&part->duplicate, (tally){1, node->source_bytes});
}

/* JFR_ABSENT when memory runs out. */
static uint32_t add_constant(part_batch *batch, chunk_part *part, const part_node *node)
{
    uint32_t index = jfr_idmap_get(&batch->by_print, node->print.low);
    if (index < batch->constants.count && batch->constants.items[index].node->type == node->type &&
        fingerprint_equal(batch->constants.items[index].node->print, node->print)) {
        batch->constants.items[index].uses += node->uses;
        count_as_duplicate(part, node);
        return index;
    }
    index = (uint32_t)batch->constants.count;
    batch_constant added = {node, (uint32_t)batch->members.count - 1, node->uses, 0};
    bool fits = jfr_vec_push(&batch->constants, added) &&
                jfr_idmap_put(&batch->by_print, node->print.low, index) &&
                (node->policy == POOL_RENUMBERED ||
                 jfr_idmap_put(&batch->by_kept_id, source_key(node), index));
    return fits ? index : JFR_ABSENT;
}

static void add_facts(part_batch *batch, const chunk_part *part)
{
    if (batch->members.count == 1) {
        batch->facts = part->facts;
        batch->settings_hash = part->settings_hash;
    }
    __int128_t duration_ns =
        (__int128_t)part->facts.start_ns + part->facts.duration_ns - batch->facts.start_ns;
    if (duration_ns > batch->facts.duration_ns && duration_ns <= INT64_MAX)
        batch->facts.duration_ns = (int64_t)duration_ns;
    batch->size += part_size(part);
    batch->has_live_objects |= part->has_live_objects;
}

bool batch_add(part_batch *batch, chunk_part *part)
{
    size_t count = part->nodes.count - part->first_constant;
    batch_member member = {part, malloc((count + 1) * sizeof *member.constant_of)};
    if (!member.constant_of || !jfr_vec_push(&batch->members, member)) {
        free(member.constant_of);
        part_free(part);
        return false;
    }
    add_facts(batch, part);
    if (!jfr_idmap_reserve(&batch->by_print, JFR_MAX(count, batch->by_print.count)))
        return false;
    for (size_t at = 0; at < count; at++) {
        member.constant_of[at] =
            add_constant(batch, part, &part->nodes.items[part->first_constant + at]);
        if (member.constant_of[at] == JFR_ABSENT)
            return false;
    }
    return true;
}

void batch_free(part_batch *batch)
{
    JFR_VEC_FOR_EACH (member, &batch->members) {
        part_free(member->part);
        free(member->constant_of);
    }
    jfr_vec_free(&batch->members);
    jfr_vec_free(&batch->constants);
    jfr_idmap_free(&batch->by_print);
    jfr_idmap_free(&batch->by_kept_id);
    *batch = (part_batch){0};
}
