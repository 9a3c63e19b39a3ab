#include "agent/recording/method_ids.h"

#include "agent/process/clock.h"
#include "base/macros.h"

enum {
    SHORT_IDS = 127,
    LEAST_USES = 16, /* Fewer would not pay for the second constant. */
};

#define METHOD_ARGS(values)                                                                        \
    JFR_ARGS(jfr_arg_id((values).type), jfr_arg_id((values).name),                                 \
             jfr_arg_id((values).descriptor), jfr_arg_long((values).modifiers),                    \
             jfr_arg_long(false))

static uint64_t hash_of(const agent_method_values *values)
{
    return jfr_hash_bytes(values, sizeof *values, 0);
}

/* The writer counts from 1. */
void agent_method_ids_reserve(agent_method_ids *ids, jfr_writer *writer)
{
    while (ids->reserved < SHORT_IDS && jfr_writer_new_id(writer, JFR_METHOD) == ids->reserved + 1)
        ids->reserved++;
    ids->looked_at = agent_now();
}

void agent_method_ids_begin_chunk(agent_method_ids *ids)
{
    ids->slots.count = 0;
    jfr_idmap_clear(&ids->slots_by_id);
}

uint32_t agent_method_slot_for(agent_method_ids *ids, jfr_writer *writer,
                               agent_method_values values)
{
    uint32_t long_id = (uint32_t)jfr_writer_intern(writer, JFR_METHOD, METHOD_ARGS(values));
    uint32_t slot = jfr_idmap_get(&ids->slots_by_id, long_id);
    if (slot != JFR_ABSENT)
        return slot;
    uint32_t short_id = jfr_idmap_get(&ids->short_ids, hash_of(&values));
    agent_method_slot added = {.id = short_id == JFR_ABSENT ? long_id : short_id, .values = values};
    slot = (uint32_t)ids->slots.count;
    return jfr_vec_push(&ids->slots, added) && jfr_idmap_put(&ids->slots_by_id, long_id, slot)
               ? slot
               : JFR_ABSENT;
}

/* Half of them after a second and nine tenths after three, or a program's start would take all. */
static uint32_t due_after(int64_t busy_ns)
{
    double seconds = (double)busy_ns / (double)AGENT_SECOND;
    return (uint32_t)((SHORT_IDS + 1) * seconds * seconds / (seconds * seconds + 1));
}

/* Among those with a long id; NULL if none is worth a short one. */
static agent_method_slot *most_used(const agent_method_ids *ids)
{
    agent_method_slot *best = NULL;
    uint32_t most = LEAST_USES - 1;
    JFR_VEC_FOR_EACH (slot, &ids->slots) {
        if (slot->uses > most && slot->id > ids->reserved) {
            best = slot;
            most = slot->uses;
        }
    }
    return best;
}

void agent_method_ids_shorten(agent_method_ids *ids, jfr_writer *writer, int64_t now)
{
    int64_t passed = now - ids->looked_at;
    ids->looked_at = now;
    if (!ids->has_new_uses)
        return;
    ids->has_new_uses = false;
    ids->busy_ns += passed;
    uint32_t before = ids->given, due = JFR_MIN(due_after(ids->busy_ns), ids->reserved);
    for (agent_method_slot *slot; ids->given < due && (slot = most_used(ids));) {
        slot->id = ++ids->given;
        jfr_writer_define(writer, JFR_METHOD, slot->id, METHOD_ARGS(slot->values));
        /* An id can never mean another method. This also keeps the ids in its values. */
        jfr_writer_retain(writer, JFR_METHOD, slot->id);
        jfr_idmap_put(&ids->short_ids, hash_of(&slot->values), slot->id);
    }
    if (ids->given > before) {
        JFR_VEC_FOR_EACH (slot, &ids->slots)
            slot->uses /= 2;
    }
}

void agent_method_ids_free(agent_method_ids *ids)
{
    jfr_vec_free(&ids->slots);
    jfr_idmap_free(&ids->slots_by_id);
    jfr_idmap_free(&ids->short_ids);
}
