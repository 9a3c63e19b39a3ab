#include "writer/catalog.h"

#include "base/text.h"

#include <stdio.h>

enum {
    FIRST_TYPE_ID = 2,
    SHORTHAND_ANNOTATIONS = 4, /* The most that one spec's label, unit and so on can add. */
};

static const struct {
    const char *name;
    stored_as stored;
} PRIMITIVES[] = {
    {"boolean", STORED_BOOLEAN}, {"byte", STORED_BYTE},     {"char", STORED_16_BITS},
    {"short", STORED_16_BITS},   {"int", STORED_32_BITS},   {"long", STORED_64_BITS},
    {"float", STORED_FLOAT},     {"double", STORED_DOUBLE}, {"java.lang.String", STORED_STRING},
};

static const struct {
    const char *annotation, *value;
} UNITS[] = {
    [JFR_UNIT_TIMESTAMP_TICKS] = {"jdk.jfr.Timestamp", "TICKS"},
    [JFR_UNIT_TIMESTAMP_EPOCH_MS] = {"jdk.jfr.Timestamp", "MILLISECONDS_SINCE_EPOCH"},
    [JFR_UNIT_TIMESPAN_TICKS] = {"jdk.jfr.Timespan", "TICKS"},
    [JFR_UNIT_TIMESPAN_NS] = {"jdk.jfr.Timespan", "NANOSECONDS"},
    [JFR_UNIT_TIMESPAN_MS] = {"jdk.jfr.Timespan", "MILLISECONDS"},
    [JFR_UNIT_TIMESPAN_SECONDS] = {"jdk.jfr.Timespan", "SECONDS"},
    [JFR_UNIT_BYTES] = {"jdk.jfr.DataAmount", "BYTES"},
    [JFR_UNIT_BITS] = {"jdk.jfr.DataAmount", "BITS"},
    [JFR_UNIT_ADDRESS] = {"jdk.jfr.MemoryAddress", NULL},
    [JFR_UNIT_FRACTION] = {"jdk.jfr.Percentage", NULL},
    [JFR_UNIT_FREQUENCY] = {"jdk.jfr.Frequency", NULL},
};

catalog_type *jfr_catalog_find(const jfr_catalog *catalog, const char *name)
{
    uint32_t number = name ? jfr_interner_find(&catalog->names, name, strlen(name)) : JFR_ABSENT;
    uint32_t index = number == JFR_ABSENT ? JFR_ABSENT : catalog->index_by_name.items[number];
    return index == JFR_ABSENT ? NULL : catalog->types.items[index];
}

static jfr_status copy_text(jfr_catalog *catalog, const char *text, const char **copy,
                            jfr_error *err)
{
    *copy = text ? jfr_arena_copy(&catalog->arena, text, strlen(text)) : NULL;
    return text && !*copy ? jfr_fail_nomem(err) : JFR_OK;
}

/* ---- Annotations ---- */

static jfr_status begin_annotation(jfr_catalog *catalog, catalog_annotations *list,
                                   const char *type_name, size_t member_count, jfr_error *err)
{
    catalog_type *type = jfr_catalog_find(catalog, type_name);
    if (!type)
        return jfr_fail(err, JFR_INVALID, "the annotation %s is not declared",
                        type_name ? type_name : "without a name");
    const char **members = jfr_arena_zeroed(&catalog->arena, 2 * member_count + 1, sizeof *members);
    if (!members)
        return jfr_fail_nomem(err);
    list->items[list->count++] = (catalog_annotation){type, members, member_count};
    return JFR_OK;
}

static jfr_status annotate(jfr_catalog *catalog, catalog_annotations *list,
                           const jfr_annotation_spec *spec, jfr_error *err)
{
    size_t texts = 0;
    while (spec->members && spec->members[texts])
        texts++;
    if (texts % 2)
        return jfr_fail(err, JFR_INVALID, "the member %s has no value", spec->members[texts - 1]);
    JFR_TRY(begin_annotation(catalog, list, spec->type, texts / 2, err));
    for (size_t at = 0; at < texts; at++)
        JFR_TRY(
            copy_text(catalog, spec->members[at], &list->items[list->count - 1].members[at], err));
    return JFR_OK;
}

/* With no value, the annotation has no member. */
static jfr_status annotate_with(jfr_catalog *catalog, catalog_annotations *list, const char *type,
                                const char *value, jfr_error *err)
{
    const char *members[] = {"value", value, NULL};
    return annotate(catalog, list, &(jfr_annotation_spec){type, value ? members : NULL}, err);
}

static jfr_status annotate_category(jfr_catalog *catalog, catalog_annotations *list,
                                    const char *path, jfr_error *err)
{
    size_t levels = 1;
    for (const char *at = path; *at; at++)
        levels += *at == '/';
    JFR_TRY(begin_annotation(catalog, list, "jdk.jfr.Category", levels, err));
    const char **members = list->items[list->count - 1].members;
    for (size_t level = 0; level < levels; level++) {
        char key[32];
        snprintf(key, sizeof key, "value-%zu", level);
        JFR_TRY(copy_text(catalog, key, &members[2 * level], err));
        size_t size = strcspn(path, "/");
        members[2 * level + 1] = jfr_arena_copy(&catalog->arena, path, size);
        if (!members[2 * level + 1])
            return jfr_fail_nomem(err);
        path += size + 1;
    }
    return JFR_OK;
}

/* What types and fields have in common. It leaves room for their other shorthands. */
static jfr_status start_annotations(jfr_catalog *catalog, catalog_annotations *list,
                                    const char *label, const char *description,
                                    const jfr_annotation_spec *specs, size_t count, jfr_error *err)
{
    list->items =
        jfr_arena_zeroed(&catalog->arena, count + SHORTHAND_ANNOTATIONS, sizeof *list->items);
    if (!list->items)
        return jfr_fail_nomem(err);
    if (label)
        JFR_TRY(annotate_with(catalog, list, "jdk.jfr.Label", label, err));
    if (description)
        JFR_TRY(annotate_with(catalog, list, "jdk.jfr.Description", description, err));
    for (size_t at = 0; at < count; at++)
        JFR_TRY(annotate(catalog, list, &specs[at], err));
    return JFR_OK;
}

/* ---- Fields ---- */

static stored_as field_storage(const catalog_type *owner, const catalog_field *field,
                               uint32_t flags)
{
    stored_as stored = field->type->stored;
    if (flags & JFR_FIELD_CONSTANT)
        return STORED_ID;
    if (stored == STORED_STRING && strcmp(owner->name, "jdk.types.Symbol") == 0)
        return STORED_SYMBOL;
    if (stored == STORED_64_BITS && strcmp(owner->name, "jdk.ActiveSetting") == 0 &&
        strcmp(field->name, "id") == 0)
        return STORED_TYPE_ID;
    return stored;
}

static jfr_status build_field(jfr_catalog *catalog, const catalog_type *owner, catalog_field *field,
                              const jfr_field_spec *spec, jfr_error *err)
{
    if (!spec->name)
        return jfr_fail(err, JFR_INVALID, "a field has no name");
    field->type = spec->type_id ? jfr_catalog_get(catalog, spec->type_id)
                                : jfr_catalog_find(catalog, spec->type);
    if (!field->type)
        return jfr_fail(err, JFR_INVALID, "the type of the field %s is not declared", spec->name);
    if ((size_t)spec->unit >= JFR_COUNT_OF(UNITS))
        return jfr_fail(err, JFR_INVALID, "the field %s has an unknown unit", spec->name);
    JFR_TRY(copy_text(catalog, spec->name, &field->name, err));
    if (spec->flags & JFR_FIELD_SETTING)
        JFR_TRY(copy_text(catalog, spec->default_value ? spec->default_value : "",
                          &field->default_value, err));
    field->is_array = spec->flags & JFR_FIELD_ARRAY;
    field->stored = field_storage(owner, field, spec->flags);

    catalog_annotations *list = &field->annotations;
    JFR_TRY(start_annotations(catalog, list, spec->label, spec->description, spec->annotations,
                              spec->annotation_count, err));
    if (spec->flags & JFR_FIELD_UNSIGNED)
        JFR_TRY(annotate_with(catalog, list, "jdk.jfr.Unsigned", NULL, err));
    if (spec->unit == JFR_UNIT_NONE)
        return JFR_OK;
    return annotate_with(catalog, list, UNITS[spec->unit].annotation, UNITS[spec->unit].value, err);
}

/* ---- Types ---- */

static jfr_status build_type(jfr_catalog *catalog, catalog_type *type, const jfr_type_spec *spec,
                             jfr_error *err)
{
    type->fields = jfr_arena_zeroed(&catalog->arena, spec->field_count + 1, sizeof *type->fields);
    if (!type->fields)
        return jfr_fail_nomem(err);
    for (size_t at = 0; at < spec->field_count; at++)
        type->field_count += !(spec->fields[at].flags & JFR_FIELD_SETTING);
    for (size_t at = 0; at < spec->field_count; at++) {
        size_t place = spec->fields[at].flags & JFR_FIELD_SETTING
                           ? type->field_count + type->setting_count++
                           : at - type->setting_count;
        JFR_TRY(build_field(catalog, type, &type->fields[place], &spec->fields[at], err));
    }
    JFR_TRY(start_annotations(catalog, &type->annotations, spec->label, spec->description,
                              spec->annotations, spec->annotation_count, err));
    if (spec->category)
        JFR_TRY(annotate_category(catalog, &type->annotations, spec->category, err));
    return JFR_OK;
}

static const char *super_name_of(const jfr_type_spec *spec)
{
    if (spec->super_name)
        return spec->super_name;
    if (spec->flags & JFR_TYPE_EVENT)
        return "jdk.jfr.Event";
    return spec->flags & JFR_TYPE_ANNOTATION ? "java.lang.annotation.Annotation" : NULL;
}

static stored_as type_storage(const jfr_type_spec *spec)
{
    for (size_t at = 0; at < JFR_COUNT_OF(PRIMITIVES); at++) {
        if (strcmp(spec->name, PRIMITIVES[at].name) == 0)
            return PRIMITIVES[at].stored;
    }
    return STORED_OBJECT;
}

static jfr_status give_id(jfr_catalog *catalog, catalog_type *type, jfr_writer_type id,
                          jfr_error *err)
{
    if (id < FIRST_TYPE_ID || id > INT32_MAX || jfr_catalog_get(catalog, id))
        return jfr_fail(err, JFR_INVALID, "%s: the id %u is taken or out of range", type->name, id);
    if (!jfr_idmap_put(&catalog->index_by_id, id, type->index))
        return jfr_fail_nomem(err);
    type->id = id;
    return JFR_OK;
}

/* Makes the type known by name, so that others can refer to it before it is built. */
static jfr_status enter_type(jfr_catalog *catalog, const jfr_type_spec *spec, jfr_error *err)
{
    if (!spec->name)
        return jfr_fail(err, JFR_INVALID, "a type has no name");
    bool repeated = jfr_catalog_find(catalog, spec->name);
    if (repeated && !catalog->lenient)
        return jfr_fail(err, JFR_INVALID, "%s is declared already", spec->name);
    catalog_type *type = jfr_arena_zeroed(&catalog->arena, 1, sizeof *type);
    if (!type || !jfr_vec_reserve(&catalog->index_by_name, catalog->index_by_name.count + 1))
        return jfr_fail_nomem(err);
    JFR_TRY(copy_text(catalog, super_name_of(spec), &type->super_name, err));
    uint32_t number = jfr_intern(&catalog->names, spec->name, strlen(spec->name));
    if (number == JFR_ABSENT)
        return jfr_fail_nomem(err);
    if (number == catalog->index_by_name.count)
        catalog->index_by_name.items[catalog->index_by_name.count++] = JFR_ABSENT;
    type->name = jfr_interner_key(&catalog->names, number).data;
    type->index = (uint32_t)catalog->types.count;
    type->flags = spec->flags;
    type->stored = type_storage(spec);
    if (!jfr_vec_push(&catalog->types, type))
        return jfr_fail_nomem(err);
    if (!repeated)
        catalog->index_by_name.items[number] = type->index;
    return spec->id ? give_id(catalog, type, spec->id, err) : JFR_OK;
}

static jfr_status blame(const catalog_type *type, jfr_status status, jfr_error *err)
{
    if (status != JFR_OK)
        jfr_error_prefix(err, "%s", type->name);
    return status;
}

static jfr_status add_types(jfr_catalog *catalog, const jfr_type_spec *specs, size_t count,
                            jfr_error *err)
{
    if (count == 0)
        return JFR_OK;
    size_t first = catalog->types.count;
    for (size_t at = 0; at < count; at++)
        JFR_TRY(enter_type(catalog, &specs[at], err));
    for (size_t at = 0; at < count; at++) {
        if (specs[at].id)
            continue;
        while (catalog->lowest_free_id < FIRST_TYPE_ID ||
               jfr_catalog_get(catalog, catalog->lowest_free_id))
            catalog->lowest_free_id++;
        JFR_TRY(give_id(catalog, catalog->types.items[first + at], catalog->lowest_free_id, err));
    }
    catalog_type **added = catalog->types.items + first;
    for (size_t at = 0; at < count; at++)
        JFR_TRY(blame(added[at], build_type(catalog, added[at], &specs[at], err), err));
    for (size_t at = 0; at < count && !catalog->lenient; at++)
        JFR_TRY(blame(added[at], jfr_type_check_rules(added[at], err), err));
    return JFR_OK;
}

static void take_back(jfr_catalog *catalog, size_t kept_count)
{
    JFR_VEC_FOR_EACH (index, &catalog->index_by_name) {
        if (*index >= kept_count)
            *index = JFR_ABSENT;
    }
    while (catalog->types.count > kept_count)
        jfr_idmap_remove(&catalog->index_by_id, catalog->types.items[--catalog->types.count]->id);
    catalog->lowest_free_id = 0;
}

jfr_status jfr_catalog_declare(jfr_catalog *catalog, const jfr_type_spec *specs, size_t count,
                               jfr_writer_type *ids, jfr_error *err)
{
    size_t first = catalog->types.count;
    jfr_status status = add_types(catalog, specs, count, err);
    if (status != JFR_OK) {
        take_back(catalog, first);
        return status;
    }
    for (size_t at = 0; at < count; at++) {
        catalog_type *type = catalog->types.items[first + at];
        if (type->flags & JFR_TYPE_ALWAYS)
            jfr_catalog_need(catalog, type);
        if (ids)
            ids[at] = type->id;
    }
    return JFR_OK;
}

void jfr_catalog_free(jfr_catalog *catalog)
{
    jfr_arena_free(&catalog->arena);
    jfr_vec_free(&catalog->types);
    jfr_idmap_free(&catalog->index_by_id);
    jfr_interner_free(&catalog->names);
    jfr_vec_free(&catalog->index_by_name);
}
