#include "convert/formats/format.h"

#include <strings.h>

#define FORMAT(name) &format_##name,
static const output_format *const formats[] = {
#include "convert/formats/formats.def"
};
#undef FORMAT

const char *jfr_format_name(size_t index)
{
    return index < JFR_COUNT_OF(formats) ? formats[index]->name : NULL;
}

jfr_status format_of_name(const output_format **out, const char *name, jfr_error *err)
{
    for (size_t at = 0; at < JFR_COUNT_OF(formats); at++) {
        *out = formats[at];
        if (strcasecmp(name, formats[at]->name) == 0)
            return JFR_OK;
    }
    jfr_buffer names = {0};
    put_format_names(&names, 0);
    jfr_error_set(err, JFR_INVALID, "expected the format %s", jfr_buffer_text(&names));
    jfr_buffer_free(&names);
    return JFR_INVALID;
}

void put_format_names(jfr_buffer *out, unsigned traits)
{
    const char *names[JFR_COUNT_OF(formats)];
    size_t count = 0;
    for (size_t at = 0; at < JFR_COUNT_OF(formats); at++) {
        if ((formats[at]->traits & traits) == traits)
            names[count++] = formats[at]->name;
    }
    for (size_t at = 0; at < count; at++)
        jfr_buffer_printf(out, "%s%s", at == 0 ? "" : at + 1 < count ? ", " : " or ", names[at]);
}

const output_format *format_of_path(const char *path)
{
    jfr_string name = jfr_string_of(path);
    cut_compression(&name);
    for (size_t at = 0; at < JFR_COUNT_OF(formats); at++) {
        for (const char *const *extension = formats[at]->extensions; *extension; extension++) {
            if (cut_ending(&name, *extension))
                return formats[at];
        }
    }
    return NULL;
}

bool has_common_extension(const char *path)
{
    jfr_string name = jfr_string_of(path);
    cut_compression(&name);
    return cut_ending(&name, ".txt") || cut_ending(&name, ".csv") ||
           (cut_ending(&name, ".json") && !cut_ending(&name, ".otlp"));
}
