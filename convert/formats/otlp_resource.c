/* OTLP's resource attributes: what the recording tells of its JVM, and what the user adds or
 * overrides. */
#include "convert/formats/otlp_body.h"

#include <otlp.pb-c.h>

#include <errno.h>

typedef struct {
    jfr_string key, text;
} attribute;

typedef JFR_VEC(attribute) attribute_list;

static bool set(attribute_list *list, jfr_string key, jfr_string text)
{
    JFR_VEC_FOR_EACH (known, list) {
        if (jfr_string_equal(known->key, key)) {
            known->text = text;
            return true;
        }
    }
    return jfr_vec_push(list, (attribute){key, text});
}

static bool set_if_known(attribute_list *list, const char *key, jfr_string text)
{
    return text.size == 0 || set(list, jfr_string_of(key), text);
}

/* The conventions want java.runtime.name, which recordings lack. Each VM comes with one. */
static jfr_string runtime_of(const char *vm_name)
{
    jfr_string vm = jfr_string_of(vm_name);
    return jfr_string_starts_with(vm, "OpenJDK") ? jfr_string_of("OpenJDK Runtime Environment")
           : jfr_string_starts_with(vm, "Java HotSpot")
               ? jfr_string_of("Java(TM) SE Runtime Environment")
               : vm;
}

static bool gather(attribute_list *list, const jvm_identity *jvm, jfr_buffer *pid,
                   const format_options *options)
{
    if (jvm->pid > 0)
        jfr_buffer_put_signed(pid, jvm->pid);
    const char *service =
        options->asked->service_name ? options->asked->service_name : "unknown_service:java";
    bool ok = !pid->failed && set_if_known(list, "service.name", jfr_string_of(service)) &&
              set_if_known(list, "process.pid", jfr_buffer_string(pid)) &&
              set_if_known(list, "process.runtime.name", runtime_of(jvm->name)) &&
              set_if_known(list, "process.runtime.version", jvm_version_number(jvm)) &&
              set_if_known(list, "process.runtime.description", jfr_string_of(jvm->version));
    for (size_t at = 0; ok && at < options->asked->resources.count; at++) {
        const char *given = options->asked->resources.items[at];
        size_t key_size = strcspn(given, "=");
        ok = set(list, (jfr_string){given, key_size},
                 jfr_string_of(given + key_size + (given[key_size] == '=')));
    }
    return ok;
}

static char *clean_copy(otlp_body *body, jfr_arena *memory, jfr_string text)
{
    text = location_table_clean(&body->table, text);
    char *copy = jfr_arena_copy(memory, text.data, text.size);
    body->table.failed |= !copy;
    return copy;
}

static void put_attribute(otlp_body *body, const attribute *given, jfr_arena *memory,
                          proto_stream *stream)
{
    Otlp__AnyValue value = OTLP__ANY_VALUE__INIT;
    Otlp__KeyValue entry = OTLP__KEY_VALUE__INIT;
    entry.key = clean_copy(body, memory, given->key);
    entry.value = &value;
    char *text = clean_copy(body, memory, given->text), *end;
    if (!entry.key || !text)
        return;
    errno = 0;
    int64_t number = strtoll(text, &end, 10);
    if (jfr_string_is(given->key, "process.pid") && end != text && !*end && !errno) {
        value.value_case = OTLP__ANY_VALUE__VALUE_INT_VALUE;
        value.int_value = number;
    } else {
        value.value_case = OTLP__ANY_VALUE__VALUE_STRING_VALUE;
        value.string_value = text;
    }
    proto_put_field(stream, "attributes", &entry.base);
}

void otlp_put_resource(otlp_body *body, uint32_t process, proto_stream *stream)
{
    static const jvm_identity unknown;
    const profile *model = body->model;
    attribute_list list = {0};
    jfr_buffer pid = {0};
    jfr_arena memory = {0};
    body->table.failed |= !gather(
        &list, process < model->processes.count ? &model->processes.items[process].jvm : &unknown,
        &pid, body->options);
    proto_begin(stream, "resource");
    JFR_VEC_FOR_EACH (entry, &list)
        put_attribute(body, entry, &memory, stream);
    proto_end(stream);
    jfr_vec_free(&list);
    jfr_buffer_free(&pid);
    jfr_arena_free(&memory);
}
