#include "convert/formats/location_table.h"

uint32_t location_table_intern(location_table *table, jfr_interner *own, const void *key,
                               size_t size)
{
    uint32_t index = jfr_intern(own, key, size);
    table->failed |= index > INT32_MAX;
    return index > INT32_MAX ? 0 : index;
}

void location_table_init(location_table *table, const profile *model)
{
    *table = (location_table){.model = model};
    location_table_follow_model(table);
    location_table_intern(table, &table->strings, "", 0);
    location_table_intern(table, &table->functions, &(uint32_t){0}, sizeof(uint32_t));
    location_table_intern(table, &table->locations, &(table_location){0}, sizeof(table_location));
}

void location_table_follow_model(location_table *table)
{
    size_t count = (size_t)jfr_interner_count(&table->model->locations) << FRAME_TYPE_BITS;
    if (count == table->frame_count)
        return;
    free(table->location_of);
    table->location_of = calloc(count, sizeof *table->location_of);
    table->frame_count = count;
    table->failed |= !table->location_of;
}

void location_table_free(location_table *table)
{
    jfr_interner_free(&table->strings);
    jfr_interner_free(&table->functions);
    jfr_interner_free(&table->locations);
    free(table->location_of);
    jfr_vec_free(&table->stack);
    jfr_buffer_free(&table->name);
    jfr_buffer_free(&table->clean);
}

jfr_string location_table_clean(location_table *table, jfr_string text)
{
    if (text.size == 0 || (jfr_is_utf8(text.data, text.size) && !memchr(text.data, 0, text.size)))
        return text;
    jfr_buffer *clean = &table->clean;
    clean->size = 0;
    jfr_buffer_put_java_utf8(clean, text.data, text.size);
    for (size_t at = 0; at < clean->size; at++)
        clean->data[at] = clean->data[at] ? clean->data[at] : ' ';
    table->failed |= clean->failed;
    return jfr_buffer_string(clean);
}

uint32_t location_table_string(location_table *table, jfr_string text)
{
    text = location_table_clean(table, text);
    return location_table_intern(table, &table->strings, text.data, text.size);
}

static frame_origin origin_of(const profile_location *location, frame_type type)
{
    if (location->class_name)
        return ORIGIN_JVM;
    if (type == FRAME_NATIVE || type == FRAME_CPP)
        return ORIGIN_NATIVE;
    return type == FRAME_KERNEL ? ORIGIN_KERNEL : type == FRAME_PLAIN ? ORIGIN_UNKNOWN : ORIGIN_JVM;
}

static uint32_t add_location(location_table *table, profile_frame frame)
{
    const profile_location *location = profile_location_at(table->model, frame_location(frame));
    jfr_buffer *name = &table->name;
    name->size = 0;
    if (location->class_name) {
        jfr_buffer_put_string(name, profile_string_at(table->model, location->class_name));
        jfr_buffer_put_u8(name, '.');
    }
    jfr_buffer_put_string(name, profile_string_at(table->model, location->method_name));
    /* A function must have a name. */
    jfr_buffer_put_text(name, name->size ? "" : "[unknown]");
    table->failed |= name->failed;
    uint32_t string = location_table_string(table, jfr_buffer_string(name));
    table_location entry = {location_table_intern(table, &table->functions, &string, sizeof string),
                            (uint32_t)JFR_MAX(location->line, 0),
                            origin_of(location, frame_type_of(frame))};
    return location_table_intern(table, &table->locations, &entry, sizeof entry);
}

static inline uint32_t location_of(location_table *table, profile_frame frame)
{
    if (JFR_UNLIKELY(!table->location_of[frame]))
        table->location_of[frame] = add_location(table, frame);
    return table->location_of[frame];
}

void location_table_set_stack(location_table *table, const sample_key *key)
{
    size_t depth = profile_stack_depth(table->model, key->stack);
    table->stack.count = 0;
    if (!jfr_vec_reserve(&table->stack, depth + 1) || !table->stack.items) {
        table->failed = true;
        return;
    }
    uint32_t *next = table->stack.items;
    /* A class has the kernel's type only for its colour. */
    if (key->object_class != NO_FRAME)
        *next++ = location_of(table, frame_of(frame_location(key->object_class), FRAME_INLINED));
    stack_walk walk = stack_walk_of(&table->model->stacks, key->stack);
    for (profile_frame frame; stack_walk_next(&walk, &frame);)
        *next++ = location_of(table, frame);
    table->stack.count = (size_t)(next - table->stack.items);
}

char **location_table_strings(location_table *table)
{
    uint32_t count = jfr_interner_count(&table->strings);
    char **strings = malloc(count * sizeof *strings);
    table->failed |= !strings;
    for (uint32_t index = 0; strings && index < count; index++)
        strings[index] = (char *)jfr_interner_key(&table->strings, index).data;
    return strings;
}
