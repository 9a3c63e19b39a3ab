#include "analysis/sql/event_types.h"

#include "base/clamped.h"

#include <strings.h>

uint32_t event_types_add(event_types *types, jfr_string name)
{
    if (!jfr_vec_reserve(&types->list, types->list.count + 1))
        return JFR_ABSENT;
    uint32_t number = jfr_intern(&types->names, name.data, name.size);
    if (number == types->list.count) {
        const char *copy = jfr_interner_key(&types->names, number).data;
        types->list.items[types->list.count++] =
            (event_type){.name = copy, .simple_name = simple_name_of(copy)};
    }
    return number;
}

/* A stopping JVM turns everything off in its last moment, so a value gives way only to one that
 * lasts longer. */
static bool keep_setting(event_types *types, const jfr_dataset_chunk *chunk, uint32_t type,
                         const jfr_setting *stated)
{
    setting_key key = {
        chunk->stream, type,
        jfr_intern(&types->texts, stated->name.data ? stated->name.data : "", stated->name.size)};
    setting_value value = {
        jfr_intern(&types->texts, stated->value.data ? stated->value.data : "", stated->value.size),
        jfr_chunk_ticks_to_epoch_ns(chunk->chunk, stated->ticks)};
    if (key.name == JFR_ABSENT || value.value == JFR_ABSENT ||
        !jfr_vec_reserve(&types->setting_values, types->setting_values.count + 1))
        return false;
    uint32_t number = jfr_intern(&types->setting_keys, &key, sizeof key);
    if (number == JFR_ABSENT)
        return false;
    setting_value *kept = &types->setting_values.items[number];
    if (number == types->setting_values.count) {
        types->setting_values.count++;
        *kept = value;
    } else if (kept->value != value.value &&
               subtract_clamped(chunk->end_ns, value.stated_ns) >=
                   subtract_clamped(value.stated_ns, JFR_MAX(kept->stated_ns, chunk->start_ns))) {
        *kept = value;
    }
    return true;
}

bool event_types_add_chunk(event_types *types, const jfr_dataset_chunk *chunk,
                           const event_count *counts, bool keeps_settings)
{
    const jfr_schema *schema = jfr_chunk_schema(chunk->chunk);
    for (size_t at = 0; at < jfr_schema_type_count(schema); at++) {
        const jfr_type *type = jfr_schema_type(schema, at);
        if (!jfr_type_is_event(type))
            continue;
        uint32_t number = event_types_add(types, jfr_string_of(jfr_type_modern_name(type)));
        if (number == JFR_ABSENT)
            return false;
        event_type *known = &types->list.items[number];
        if (counts && counts[at].count > 0) {
            known->first_ns =
                known->count ? JFR_MIN(known->first_ns, counts[at].first_ns) : counts[at].first_ns;
            known->last_ns =
                known->count ? JFR_MAX(known->last_ns, counts[at].last_ns) : counts[at].last_ns;
            known->count += counts[at].count;
        }
        if (!known->type) {
            known->type = type;
            known->schema = jfr_schema_retain(schema);
        }
    }
    for (size_t at = 0; at < chunk->setting_count; at++) {
        const jfr_setting *stated = &chunk->settings[at];
        const jfr_type *type = jfr_schema_type_by_id(schema, stated->type_id);
        bool is_switch = jfr_string_is(stated->name, "enabled");
        if (!type || !jfr_type_is_event(type) || !(is_switch || keeps_settings))
            continue;
        const char *name = jfr_type_modern_name(type);
        uint32_t number = jfr_interner_find(&types->names, name, strlen(name));
        event_type *known = &types->list.items[number];
        if (is_switch)
            *(jfr_string_is(stated->value, "true") ? &known->is_set_on : &known->is_set_off) = true;
        if (keeps_settings && !keep_setting(types, chunk, number, stated))
            return false;
    }
    return true;
}

static int precedence(const event_type *type)
{
    return 4 * (type->count > 0) + 2 * (strncmp(type->name, "jdk.", 4) == 0) + (type->type != NULL);
}

const event_type *event_types_find(const event_types *types, const char *name)
{
    const event_type *best = NULL;
    bool is_full = strchr(name, '.');
    JFR_VEC_FOR_EACH (each, &types->list) {
        if (strcasecmp(is_full ? each->name : each->simple_name, name) == 0 &&
            (!best || precedence(each) > precedence(best)))
            best = each;
    }
    return best;
}

void event_types_free(event_types *types)
{
    JFR_VEC_FOR_EACH (each, &types->list)
        jfr_schema_release(each->schema);
    jfr_vec_free(&types->list);
    jfr_interner_free(&types->names);
    jfr_interner_free(&types->setting_keys);
    jfr_interner_free(&types->texts);
    jfr_vec_free(&types->setting_values);
}
