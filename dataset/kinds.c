#include "dataset/kinds.h"

#include "base/macros.h"

enum {
    FIRST_EPHEMERAL_PORT = 32768, /* On Linux. */
    MAX_DETAIL_BYTES = 1024,
};

const kind_definition *kind_definition_of(profile_kind kind)
{
    static const kind_definition *const definitions[] = {
#define KIND(NAME, name) &kind_##name,
#define KIND_OF_EVENTS KIND
#include "dataset/kinds/kinds.def"
    };
    return definitions[kind];
}

const char *kind_name(profile_kind kind)
{
    return kind_definition_of(kind)->name;
}

const char *kind_title(profile_kind kind)
{
    return kind_definition_of(kind)->title;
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

unsigned default_kinds(bool with_on_request)
{
    unsigned kinds = 0;
    for (profile_kind kind = 0; kind < KIND_EVENT; kind++)
        kinds |= with_on_request || !kind_definition_of(kind)->on_request ? KIND_BIT(kind) : 0;
    return kinds;
}

void put_leaf_name(jfr_buffer *out, const listed_event *definition, const jfr_event *event,
                   name_style style)
{
    jfr_buffer_put_u8(out, '[');
    jfr_buffer_put_text(out, definition->leaf);
    for (size_t at = 0; at < JFR_COUNT_OF(definition->detail_fields); at++) {
        const jfr_field *field = jfr_type_find_field(event->type, definition->detail_fields[at]);
        jfr_value detail = jfr_value_field(event->value, field);
        bool is_class = detail.kind == JFR_KIND_OBJECT;
        jfr_string text = jfr_value_string(is_class ? jfr_value_get(detail, "name") : detail);
        if (text.size == 0)
            continue;
        jfr_buffer_put_u8(out, ' ');
        style.dot = true;
        if (is_class) {
            put_class_name(out, jfr_string_cut(text, MAX_DETAIL_BYTES), style);
            break;
        }
        jfr_buffer_put_string(out, jfr_string_cut(text, MAX_DETAIL_BYTES));
        /* A service's port names it; a client's would give each connection a frame of its own. */
        int64_t port = jfr_value_long(jfr_event_get(event, "port"));
        if (port > 0 && port < FIRST_EPHEMERAL_PORT)
            jfr_buffer_printf(out, ":%d", (int)port);
        break;
    }
    jfr_buffer_put_u8(out, ']');
}
