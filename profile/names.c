#include "profile/names.h"

void put_method_name(jfr_buffer *out, const profile *model, uint32_t location)
{
    const profile_location *place = profile_location_at(model, location);
    if (place->class_name) {
        jfr_buffer_put_string(out, profile_string_at(model, place->class_name));
        jfr_buffer_put_u8(out, '.');
    }
    jfr_buffer_put_string(out, profile_string_at(model, place->method_name));
}

void put_location_name(jfr_buffer *out, const profile *model, uint32_t location)
{
    const profile_location *place = profile_location_at(model, location);
    put_method_name(out, model, location);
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
