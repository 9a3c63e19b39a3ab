/* A type with events is declared as it was, less its settings, which no reader consults. A type
 * that only a jdk.ActiveSetting names must be there for JDK Mission Control, and must have its
 * fields for the JDK's `jfr view`; it loses its descriptions and its fields' labels. The writer
 * adds what these two sorts name. */
#include "shrink/type_specs.h"

#include "shrink/plan.h"

typedef struct {
    jfr_arena arena;
    const jfr_writer_type *ids;
    bool failed;
} spec_builder;

static void *allocate(spec_builder *builder, size_t count, size_t size)
{
    void *memory = jfr_arena_zeroed(&builder->arena, count + 1, size);
    builder->failed |= !memory;
    return memory;
}

static jfr_annotation_spec copy_annotation(spec_builder *builder, const jfr_annotation *annotation)
{
    size_t count = 0;
    while (jfr_annotation_key(annotation, count))
        count++;
    const char **members = allocate(builder, 2 * count, sizeof *members);
    for (size_t at = 0; members && at < count; at++) {
        members[2 * at] = jfr_annotation_key(annotation, at);
        members[2 * at + 1] = jfr_annotation_value(annotation, members[2 * at]);
    }
    return (jfr_annotation_spec){jfr_type_name(jfr_annotation_type(annotation)), members};
}

static const jfr_annotation *annotation_of(const jfr_type *type, const jfr_field *field,
                                           size_t index)
{
    return field ? jfr_field_annotation(field, index) : jfr_type_annotation(type, index);
}

static bool is_prose(const jfr_annotation *annotation, bool of_field)
{
    const char *name = jfr_type_name(jfr_annotation_type(annotation));
    return strcmp(name, "jdk.jfr.Description") == 0 ||
           (of_field && strcmp(name, "jdk.jfr.Label") == 0);
}

/* Those of the field, or if it is NULL of the type. Returns their count. */
static size_t copy_annotations(spec_builder *builder, const jfr_type *type, const jfr_field *field,
                               bool with_prose, const jfr_annotation_spec **out)
{
    size_t count = 0, kept = 0;
    while (annotation_of(type, field, count))
        count++;
    jfr_annotation_spec *specs = allocate(builder, count, sizeof *specs);
    for (size_t at = 0; specs && at < count; at++) {
        const jfr_annotation *annotation = annotation_of(type, field, at);
        if (jfr_annotation_type(annotation) && (with_prose || !is_prose(annotation, field)))
            specs[kept++] = copy_annotation(builder, annotation);
    }
    *out = specs;
    return kept;
}

static jfr_field_spec copy_field(spec_builder *builder, const jfr_field *field, bool with_prose)
{
    jfr_field_spec spec = {
        .name = jfr_field_name(field),
        .type_id = builder->ids[jfr_type_index(jfr_field_type(field))],
        .flags = (jfr_field_is_array(field) ? JFR_FIELD_ARRAY : 0) |
                 (jfr_field_is_constant(field) ? JFR_FIELD_CONSTANT : 0),
    };
    spec.annotation_count = copy_annotations(builder, NULL, field, with_prose, &spec.annotations);
    return spec;
}

/* producer_of() goes by these being declared. */
static bool marks_its_producer(const jfr_type *type)
{
    const char *name = jfr_type_name(type);
    return strcmp(name, "jfrkit.Lost") == 0 ||
           (jfr_type_is_event(type) && strstr(name, "datadog.") == name &&
            (strstr(name, "Sample") || strstr(name, "LiveObject")));
}

static jfr_type_spec copy_type(spec_builder *builder, const jfr_type *type,
                               const prescan_result *prescan)
{
    bool is_event = jfr_type_is_event(type);
    bool is_active = is_event && prescan_has(&prescan->active_types, type);
    bool is_named = is_event && prescan_has(&prescan->named_types, type);
    bool is_needed = is_active || is_named || marks_its_producer(type) ||
                     pool_policy_of(type) != POOL_RENUMBERED ||
                     (prescan->borrowed_stacks.count &&
                      strcmp(jfr_type_modern_name(type), "jdk.types.StackTrace") == 0);
    bool with_prose = !is_event || is_active;
    jfr_field_spec *fields = allocate(builder, jfr_type_field_count(type), sizeof *fields);
    jfr_type_spec spec = {
        .name = jfr_type_name(type),
        .id = builder->ids[jfr_type_index(type)],
        .super_name = jfr_type_super_name(type),
        .flags = (is_event ? JFR_TYPE_EVENT : 0) |
                 (jfr_type_is_simple(type) ? JFR_TYPE_SIMPLE : 0) |
                 (is_needed ? JFR_TYPE_ALWAYS : 0),
        .fields = fields,
        .field_count = jfr_type_field_count(type),
    };
    for (size_t at = 0; fields && at < spec.field_count; at++)
        fields[at] = copy_field(builder, jfr_type_field(type, at), with_prose);
    spec.annotation_count = copy_annotations(builder, type, NULL, with_prose, &spec.annotations);
    return spec;
}

jfr_status declare_schema(jfr_writer *writer, const jfr_schema *schema, const jfr_writer_type *ids,
                          const prescan_result *prescan, jfr_error *err)
{
    spec_builder builder = {.ids = ids};
    size_t count = 0;
    jfr_type_spec *specs = allocate(&builder, jfr_schema_type_count(schema), sizeof *specs);
    for (size_t index = 0; specs && index < jfr_schema_type_count(schema); index++) {
        const jfr_type *type = jfr_schema_type(schema, index);
        if (type == jfr_schema_type_by_id(schema, jfr_type_id(type))) /* An id may come twice. */
            specs[count++] = copy_type(&builder, type, prescan);
    }
    jfr_status status =
        builder.failed ? jfr_fail_nomem(err) : jfr_writer_declare(writer, specs, count, NULL, err);
    jfr_arena_free(&builder.arena);
    return status;
}
