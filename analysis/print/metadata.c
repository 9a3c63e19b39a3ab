#include "analysis/reports.h"
#include "base/interner.h"
#include "base/json.h"
#include "base/visible.h"
#include "dataset/chunk_damage.h"

/* Names are shared in the file and repeated here, so the text could be far larger than the chunk.
 */
enum {
    BASE_ALLOWANCE_BYTES = 16 << 20,
    MAX_AMPLIFICATION = 8,
    DEPTH_OF_TYPES = 2,
};

typedef struct {
    const char *name;
    bool is_event;
    uint32_t text; /* In metadata_run.texts. */
} listed_type;

typedef struct {
    const metadata_options *options;
    const jfr_listener *listener;
    const jfr_schema *latest;
    jfr_interner texts, names; /* A type that differs between chunks is listed in each form. */
    JFR_VEC(listed_type) types;
    jfr_buffer text;
    size_t allowance;
} metadata_run;

static bool is_full(const metadata_run *run)
{
    return run->text.size > run->allowance || run->text.failed;
}

static const char *last_part(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

static void put_name(jfr_buffer *out, const char *before, const char *name, const char *after)
{
    jfr_buffer_put_text(out, before);
    jfr_buffer_put_visible(out, jfr_string_of(name));
    jfr_buffer_put_text(out, after);
}

static void put_text_annotation(metadata_run *run, const jfr_annotation *annotation,
                                const char *indent)
{
    jfr_buffer *out = &run->text;
    jfr_buffer_put_text(out, indent);
    put_name(out, "@", last_part(jfr_type_name(jfr_annotation_type(annotation))), "");
    const char *key = jfr_annotation_key(annotation, 0);
    bool is_list = key && strcmp(key, "value-0") == 0 && jfr_annotation_key(annotation, 1);
    size_t at = 0;
    for (; !is_full(run) && (key = jfr_annotation_key(annotation, at)); at++) {
        jfr_buffer_put_text(out, at ? ", " : is_list ? "({" : "(");
        if (strcmp(key, "value") != 0 && !jfr_string_starts_with(jfr_string_of(key), "value-"))
            put_name(out, "", key, " = ");
        put_name(out, "\"", jfr_annotation_value(annotation, key), "\"");
    }
    jfr_buffer_put_text(out, at == 0 ? "\n" : is_list ? "})\n" : ")\n");
}

static void put_text_type(metadata_run *run, const jfr_type *type)
{
    jfr_buffer *out = &run->text;
    const char *name = jfr_type_name(type), *super = jfr_type_super_name(type);
    const jfr_annotation *annotation;
    if (strchr(name, '.'))
        put_name(out, "@Name(\"", name, "\")\n");
    for (size_t at = 0; !is_full(run) && (annotation = jfr_type_annotation(type, at)); at++)
        put_text_annotation(run, annotation, "");
    put_name(out, "class ", last_part(name), "");
    if (super)
        put_name(out, " extends ", super, "");
    jfr_buffer_put_text(out, " {\n");
    for (size_t index = 0; !is_full(run) && index < jfr_type_field_count(type); index++) {
        const jfr_field *field = jfr_type_field(type, index);
        jfr_buffer_put_text(out, index ? "\n" : "");
        for (size_t at = 0; !is_full(run) && (annotation = jfr_field_annotation(field, at)); at++)
            put_text_annotation(run, annotation, "  ");
        /* A simple type reads as what it wraps. */
        const jfr_type *held = jfr_field_type(field);
        if (jfr_type_is_simple(held))
            held = jfr_field_type(jfr_type_field(held, 0));
        put_name(out, "  ", last_part(jfr_type_name(held)), jfr_field_is_array(field) ? "[]" : "");
        put_name(out, " ", jfr_field_name(field), ";\n");
    }
    jfr_buffer_put_text(out, "}\n\n");
}

static const char *unit_of(const jfr_field *field)
{
    switch (jfr_field_meaning(field)) {
    case JFR_MEANING_TIMESTAMP:
    case JFR_MEANING_TIMESPAN: {
        int64_t ns = jfr_field_unit_ns(field);
        return ns == 0 ? "ticks" : ns == 1 ? "ns" : ns == 1000 ? "us" : ns == 1000000 ? "ms" : "s";
    }
    case JFR_MEANING_BYTES:
        return jfr_field_find_annotation(field, "jdk.jfr.Frequency") ? "bytes/s" : "bytes";
    case JFR_MEANING_BITS:
        return jfr_field_find_annotation(field, "jdk.jfr.Frequency") ? "bits/s" : "bits";
    case JFR_MEANING_FREQUENCY:
        return "Hz";
    default:
        return NULL;
    }
}

static const char *annotation_text(const jfr_annotation *annotation)
{
    return annotation ? jfr_annotation_value(annotation, "value") : NULL;
}

static void put_json_field(jfr_json *json, const jfr_field *field)
{
    static const char *const meanings[] = {
        [JFR_MEANING_TIMESTAMP] = "timestamp", [JFR_MEANING_TIMESPAN] = "timespan",
        [JFR_MEANING_BYTES] = "amount",        [JFR_MEANING_BITS] = "amount",
        [JFR_MEANING_ADDRESS] = "address",     [JFR_MEANING_FRACTION] = "fraction",
        [JFR_MEANING_FREQUENCY] = "frequency",
    };
    jfr_json_begin_object(json, NULL);
    jfr_json_text(json, "name", jfr_field_name(field));
    jfr_json_text(json, "type", jfr_type_name(jfr_field_type(field)));
    jfr_json_bool(json, "array", jfr_field_is_array(field));
    jfr_json_bool(json, "constant", jfr_field_is_constant(field));
    jfr_json_bool(json, "unsigned", jfr_field_is_unsigned(field));
    jfr_json_text(json, "meaning", meanings[jfr_field_meaning(field)]);
    jfr_json_text(json, "unit", unit_of(field));
    jfr_json_text(json, "label",
                  annotation_text(jfr_field_find_annotation(field, "jdk.jfr.Label")));
    jfr_json_text(json, "description",
                  annotation_text(jfr_field_find_annotation(field, "jdk.jfr.Description")));
    jfr_json_end_object(json);
}

static void put_json_type(metadata_run *run, const jfr_type *type)
{
    jfr_json json = {.out = &run->text, .indented = true, .depth = DEPTH_OF_TYPES};
    jfr_json_begin_object(&json, NULL);
    jfr_json_text(&json, "name", jfr_type_name(type));
    jfr_json_bool(&json, "event", jfr_type_is_event(type));
    jfr_json_text(&json, "label", annotation_text(jfr_type_find_annotation(type, "jdk.jfr.Label")));
    jfr_json_text(&json, "description",
                  annotation_text(jfr_type_find_annotation(type, "jdk.jfr.Description")));
    jfr_json_begin_array(&json, "categories");
    const char *category;
    for (size_t at = 0; !is_full(run) && (category = event_category(type, at)); at++)
        jfr_json_text(&json, NULL, category);
    jfr_json_end_array(&json);
    jfr_json_begin_array(&json, "fields");
    for (size_t at = 0; !is_full(run) && at < jfr_type_field_count(type); at++)
        put_json_field(&json, jfr_type_field(type, at));
    jfr_json_end_array(&json);
    jfr_json_begin_object(&json, "settings");
    for (size_t at = 0; !is_full(run) && at < jfr_type_setting_count(type); at++) {
        const jfr_field *setting = jfr_type_setting(type, at);
        jfr_json_text(&json, jfr_field_name(setting), jfr_setting_default(setting));
    }
    jfr_json_end_object(&json);
    jfr_json_end_object(&json);
}

static bool is_wanted(const event_filter *filter, const jfr_type *type)
{
    if (filter->events || filter->categories)
        return event_filter_selects(filter, type);
    return jfr_type_is_event(type) || !jfr_type_super_name(type);
}

/* False when memory runs out. */
static bool list_type(metadata_run *run, const jfr_type *type)
{
    uint32_t known = jfr_interner_count(&run->texts);
    uint32_t text = jfr_intern(&run->texts, run->text.data, run->text.size);
    if (text != known)
        return text != JFR_ABSENT;
    uint32_t name = jfr_intern(&run->names, jfr_type_name(type), strlen(jfr_type_name(type)));
    return name != JFR_ABSENT &&
           jfr_vec_push(&run->types, (listed_type){jfr_interner_key(&run->names, name).data,
                                                   jfr_type_is_event(type), text});
}

static jfr_status list_types(void *context, const jfr_dataset_chunk *chunk, void *result,
                             jfr_error *err)
{
    (void)result;
    metadata_run *run = context;
    const jfr_schema *schema = jfr_chunk_schema(chunk->chunk);
    const jfr_chunk_info *info = jfr_chunk_get_info(chunk->chunk);
    if (schema == run->latest)
        return JFR_OK;
    jfr_schema_release(run->latest);
    run->latest = jfr_schema_retain(schema);
    run->allowance = BASE_ALLOWANCE_BYTES + info->size_bytes * MAX_AMPLIFICATION;
    for (size_t at = 0; at < jfr_schema_type_count(schema); at++) {
        const jfr_type *type = jfr_schema_type(schema, at);
        if (!is_wanted(&run->options->filter, type))
            continue;
        run->text.size = 0;
        (run->options->json ? put_json_type : put_text_type)(run, type);
        if (run->text.size > run->allowance) {
            diagnose_chunk_damage(
                run->listener, chunk->chunk,
                "its metadata expands past the limit on output; the rest of its types "
                "are left out");
            break;
        }
        if (run->text.failed || !list_type(run, type))
            return jfr_fail_nomem(err);
        run->allowance -= run->text.size;
    }
    return JFR_OK;
}

static int events_last(const void *left, const void *right)
{
    const listed_type *a = left, *b = right;
    int order = a->is_event != b->is_event ? a->is_event - b->is_event : strcmp(a->name, b->name);
    return order ? order : (a->text > b->text) - (a->text < b->text);
}

static void write_types(metadata_run *run, jfr_output *output)
{
    bool json = run->options->json;
    jfr_vec_sort(&run->types, events_last);
    run->text.size = 0;
    jfr_buffer_put_text(&run->text, json ? "{\n  \"types\": [" : "");
    for (size_t at = 0; at < run->types.count; at++) {
        jfr_buffer_put_text(&run->text, json && at > 0 ? "," : "");
        jfr_buffer_put_string(&run->text, jfr_interner_key(&run->texts, run->types.items[at].text));
        jfr_output_drain_if_full(output, &run->text);
    }
    jfr_buffer_put_text(&run->text, json ? "\n  ]\n}\n" : "");
    jfr_output_drain(output, &run->text);
    if (run->types.count == 0)
        diagnose_note(
            run->listener, "empty-selection",
            "no event type was selected; without a filter, all that the input declares are listed");
}

jfr_status write_metadata(jfr_dataset *dataset, const metadata_options *options, jfr_output *output,
                          jfr_error *err)
{
    metadata_run run = {.options = options, .listener = &dataset->listener};
    jfr_visitor visitor = {.merge = list_types, .context = &run};
    jfr_status status = jfr_dataset_scan(dataset, &visitor, 1, err);
    if (status == JFR_OK)
        write_types(&run, output);
    jfr_schema_release(run.latest);
    jfr_interner_free(&run.texts);
    jfr_interner_free(&run.names);
    jfr_vec_free(&run.types);
    jfr_buffer_free(&run.text);
    return status;
}
