#include "profile/names.h"

#include <ctype.h>

static const char *primitive_name(char descriptor)
{
    static const char *const names[128] = {
        ['B'] = "byte", ['C'] = "char", ['D'] = "double", ['F'] = "float",
        ['I'] = "int",  ['J'] = "long", ['S'] = "short",  ['Z'] = "boolean"};
    return (unsigned char)descriptor < JFR_COUNT_OF(names) ? names[(unsigned char)descriptor]
                                                           : NULL;
}

/* Turns an array's descriptor into its element's name. Gives the number of dimensions. */
static size_t unwrap_array(jfr_string *name)
{
    size_t dimensions = 0;
    while (dimensions < name->size && name->data[dimensions] == '[')
        dimensions++;
    if (dimensions == 0 || dimensions == name->size)
        return 0;
    jfr_string element = {name->data + dimensions, name->size - dimensions};
    if (element.size == 1 && primitive_name(element.data[0]))
        *name = jfr_string_of(primitive_name(element.data[0]));
    else if (element.data[0] == 'L' && jfr_string_ends_with(element, ";"))
        *name = (jfr_string){element.data + 1, element.size - 2};
    else
        return 0;
    return dimensions;
}

/* Where the name ends without its last number, if one of the separators comes before that. */
static size_t without_number(jfr_string name, const char *separators)
{
    size_t start = name.size;
    while (start > 0 &&
           (isxdigit((unsigned char)name.data[start - 1]) || name.data[start - 1] == 'x'))
        start--;
    bool is_number = start > 1 && start < name.size && isdigit((unsigned char)name.data[start]);
    return is_number && name.data[start - 1] && strchr(separators, name.data[start - 1])
               ? start - 1
               : name.size;
}

/* A hidden class ends in /123, /0x7f00, .0x7f00 or +0x7f00/123, by JDK and producer. */
static jfr_string without_hidden_suffix(jfr_string name)
{
    name.size = without_number(name, "/.");
    name.size = without_number(name, "+");
    return name;
}

static jfr_string without_package(jfr_string name)
{
    size_t start = without_hidden_suffix(name).size;
    while (start > 0 && name.data[start - 1] != '/' && name.data[start - 1] != '.')
        start--;
    return (jfr_string){name.data + start, name.size - start};
}

void put_class_name(jfr_buffer *out, jfr_string name, name_style style)
{
    if (name.size == 0)
        return;
    size_t dimensions = unwrap_array(&name);
    if (style.norm)
        name = without_hidden_suffix(name);
    jfr_string uncounted = {name.data, without_number(name, "$")};
    if (style.norm && style.no_counter && jfr_string_ends_with(uncounted, "$$Lambda"))
        name = uncounted;
    if (style.simple)
        name = without_package(name);
    size_t start = out->size;
    jfr_buffer_put_string(out, name);
    for (size_t at = start; style.dot && at < out->size; at++) {
        if (out->data[at] == '/')
            out->data[at] = '.';
    }
    while (dimensions-- > 0)
        jfr_buffer_put_text(out, "[]");
}

void put_location_name(jfr_buffer *out, const profile *model, uint32_t location)
{
    const profile_location *place = profile_location_at(model, location);
    if (place->class_name) {
        jfr_buffer_put_string(out, profile_string_at(model, place->class_name));
        jfr_buffer_put_u8(out, '.');
    }
    jfr_buffer_put_string(out, profile_string_at(model, place->method_name));
    if (place->line || place->bci) {
        jfr_buffer_put_u8(out, place->line ? ':' : '@');
        jfr_buffer_put_signed(out, place->line ? place->line : place->bci);
    }
}

void put_thread_name(jfr_buffer *out, const profile *model, uint32_t thread)
{
    const profile_thread *about = profile_thread_at(model, thread);
    /* async-profiler calls a thread with no name "[tid=N]" already. */
    jfr_string name = profile_string_at(model, about->name);
    if (jfr_string_starts_with(name, "[tid=") && jfr_string_ends_with(name, "]")) {
        jfr_buffer_put_string(out, name);
        return;
    }
    jfr_buffer_put_u8(out, '[');
    if (about->name) {
        jfr_buffer_put_string(out, name);
        jfr_buffer_put_u8(out, ' ');
    }
    jfr_buffer_put_text(out, "tid=");
    jfr_buffer_put_signed(out, about->id);
    jfr_buffer_put_u8(out, ']');
}

const char *frame_type_suffix(frame_type type)
{
    static const char *const suffixes[] = {
        [FRAME_INTERPRETED] = "_[0]", [FRAME_COMPILED] = "_[j]", [FRAME_INLINED] = "_[i]",
        [FRAME_NATIVE] = "",          [FRAME_CPP] = "",          [FRAME_KERNEL] = "_[k]",
        [FRAME_C1] = "_[1]",          [FRAME_PLAIN] = ""};
    return suffixes[type];
}

static const struct {
    const char *option, *title;
} kind_names[KIND_COUNT] = {
    [KIND_CPU] = {"cpu", "CPU"},
    [KIND_CPU_TIME] = {"cpu-time", "CPU time"},
    [KIND_WALL] = {"wall", "Wall clock"},
    [KIND_ALLOC] = {"alloc", "Allocation"},
    [KIND_LIVE] = {"live", "Live objects"},
    [KIND_LOCK] = {"lock", "Locks"},
    [KIND_NATIVE_LOCK] = {"nativelock", "Native locks"},
    [KIND_TRACE] = {"trace", "Method traces"},
    [KIND_NATIVE_MEMORY] = {"nativemem", "Native memory"},
    [KIND_EVENT] = {"event", "Events"},
    [KIND_RETAINED] = {"retained", "Retained"},
    [KIND_TEXT] = {"samples", "Samples"},
};

const char *kind_option(profile_kind kind)
{
    return kind_names[kind].option;
}

const char *kind_title(profile_kind kind)
{
    return kind_names[kind].title;
}

const char *unit_name(profile_unit unit)
{
    static const char *const names[] = {[UNIT_SAMPLES] = "samples",
                                        [UNIT_NANOSECONDS] = "nanoseconds",
                                        [UNIT_BYTES] = "bytes",
                                        [UNIT_SAMPLED_BYTES] = "sampled bytes",
                                        [UNIT_PLAIN] = "units"};
    return names[unit];
}
