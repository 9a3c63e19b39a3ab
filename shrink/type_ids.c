#include "shrink/type_ids.h"

#include "base/buffer.h"

enum {
    GIVEN_TO_EVENT,
    GIVEN_TO_POOL_TYPE,
    HIGHEST_KEPT_ID = 1 << 30,
};

static uint64_t hash_name(const char *name, uint64_t seed)
{
    return jfr_hash_bytes(name, strlen(name), seed);
}

static uint64_t layout_hash(const jfr_type *type)
{
    uint64_t hash = hash_name(jfr_type_name(type), jfr_type_is_simple(type));
    for (size_t at = 0; at < jfr_type_field_count(type); at++) {
        const jfr_field *field = jfr_type_field(type, at);
        hash += jfr_type_id(jfr_field_type(field)) << 2 | jfr_field_is_array(field) << 1 |
                jfr_field_is_constant(field);
        hash = hash_name(jfr_field_name(field), hash);
    }
    return hash;
}

static const run_type *find_in_run(const run_types *run, const jfr_type *type)
{
    uint32_t index = jfr_idmap_get(&run->by_source_id, jfr_type_id(type));
    return index == JFR_ABSENT ? NULL : &run->list.items[index];
}

bool run_types_fit(const run_types *run, const jfr_schema *schema)
{
    for (size_t index = 0; index < jfr_schema_type_count(schema); index++) {
        const jfr_type *type = jfr_schema_type(schema, index);
        const run_type *known = find_in_run(run, type);
        if (known && (jfr_type_is_event(type) || known->layout_hash != layout_hash(type)))
            return false;
    }
    return true;
}

void run_types_free(run_types *run)
{
    jfr_idmap_free(&run->by_source_id);
    jfr_vec_free(&run->list);
}

static bool can_keep(uint64_t id)
{
    return id >= 2 && id <= HIGHEST_KEPT_ID;
}

/* The id that is wanted if no type has had it, and otherwise a new one. 0 when memory runs out. */
static jfr_writer_type take_id(type_id_table *table, uint64_t wanted, uint32_t sort)
{
    bool is_free = can_keep(wanted) && jfr_idmap_get(&table->given, wanted) == JFR_ABSENT;
    jfr_writer_type id = is_free ? (jfr_writer_type)wanted : ++table->highest_id;
    return jfr_idmap_put(&table->given, id, sort) ? id : 0;
}

static jfr_writer_type pool_type_id(type_id_table *table, run_types *run, const jfr_type *type)
{
    uint32_t known = jfr_idmap_get(&run->by_source_id, jfr_type_id(type));
    if (known < run->list.count)
        return run->list.items[known].id;
    run_type added = {layout_hash(type), take_id(table, jfr_type_id(type), GIVEN_TO_POOL_TYPE)};
    bool fits = jfr_vec_push(&run->list, added) &&
                jfr_idmap_put(&run->by_source_id, jfr_type_id(type), (uint32_t)run->list.count - 1);
    return fits ? added.id : 0;
}

/* `jfr summary` adds events up by id over the whole file. */
static jfr_writer_type merged_event_id(type_id_table *table, const jfr_type *type)
{
    uint64_t key[] = {jfr_type_id(type), hash_name(jfr_type_name(type), 0)};
    uint32_t number = jfr_intern(&table->events, key, sizeof key);
    if (number == JFR_ABSENT ||
        (number == table->event_ids.count &&
         !jfr_vec_push(&table->event_ids, take_id(table, key[0], GIVEN_TO_EVENT))))
        return 0;
    return table->event_ids.items[number];
}

static bool is_pool_type_of_run(const type_id_table *table, const run_types *run, uint64_t id)
{
    if (jfr_idmap_get(&table->given, id) != GIVEN_TO_POOL_TYPE)
        return false;
    JFR_VEC_FOR_EACH (known, &run->list) {
        if (known->id == id)
            return true;
    }
    return false;
}

static jfr_writer_type event_id(type_id_table *table, const run_types *run, const jfr_type *type,
                                bool is_merge)
{
    uint64_t id = jfr_type_id(type);
    if (is_merge || !can_keep(id) || is_pool_type_of_run(table, run, id))
        return merged_event_id(table, type);
    return jfr_idmap_put(&table->given, id, GIVEN_TO_EVENT) ? (jfr_writer_type)id : 0;
}

bool type_ids_assign(type_id_table *table, run_types *run, const jfr_schema *schema, bool is_merge)
{
    size_t count = jfr_schema_type_count(schema);
    if (!jfr_vec_reserve(&table->by_index, count + 1))
        return false;
    table->by_index.count = count;
    table->highest_id = JFR_MAX(table->highest_id, 2);
    for (size_t index = 0; index < count; index++) {
        uint64_t id = jfr_type_id(jfr_schema_type(schema, index));
        if (can_keep(id))
            table->highest_id = JFR_MAX(table->highest_id, (jfr_writer_type)id);
    }
    for (size_t index = 0; index < count; index++) {
        const jfr_type *type = jfr_schema_type(schema, index);
        table->by_index.items[index] = jfr_type_is_event(type)
                                           ? event_id(table, run, type, is_merge)
                                           : pool_type_id(table, run, type);
        if (!table->by_index.items[index])
            return false;
    }
    return true;
}

void type_ids_free(type_id_table *table)
{
    jfr_vec_free(&table->by_index);
    jfr_interner_free(&table->events);
    jfr_vec_free(&table->event_ids);
    jfr_idmap_free(&table->given);
}
