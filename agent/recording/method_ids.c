#include "agent/recording/method_ids.h"

#include "base/macros.h"

enum {
    SHORT_IDS = 127,
    /* A method earns a short id by being in new stacks for this long in all. At a lower price a
     * program's start takes every one, and a higher one is paid in long ids. */
    PRICE_NS = 250000000,
    MIN_PRICE = 25,
    MAX_PRICE = 250,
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
void agent_method_ids_reserve(agent_method_ids *ids, jfr_writer *writer, int64_t interval_ns)
{
    while (ids->reserved < SHORT_IDS && jfr_writer_new_id(writer, JFR_METHOD) == ids->reserved + 1)
        ids->reserved++;
    ids->price = (uint32_t)JFR_MAX(JFR_MIN(PRICE_NS / interval_ns, MAX_PRICE), MIN_PRICE);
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

static void shorten(agent_method_ids *ids, jfr_writer *writer, agent_method_slot *method)
{
    method->id = ++ids->given;
    jfr_writer_define(writer, JFR_METHOD, method->id, METHOD_ARGS(method->values));
    /* An id can never mean another method. This also keeps the ids in its values. */
    jfr_writer_retain(writer, JFR_METHOD, method->id);
    jfr_idmap_put(&ids->short_ids, hash_of(&method->values), method->id);
}

uint32_t agent_method_ids_use(agent_method_ids *ids, jfr_writer *writer, uint32_t slot)
{
    if (slot == JFR_ABSENT)
        return 0;
    agent_method_slot *method = &ids->slots.items[slot];
    if (ids->given < ids->reserved && method->id > ids->reserved && ++method->uses >= ids->price)
        shorten(ids, writer, method);
    return method->id;
}

void agent_method_ids_free(agent_method_ids *ids)
{
    jfr_vec_free(&ids->slots);
    jfr_idmap_free(&ids->slots_by_id);
    jfr_idmap_free(&ids->short_ids);
}
