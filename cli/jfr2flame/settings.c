/* What the options mean together. Whatever jfrconv accepts and ignores is a note, so that its
 * scripts run; other options that make no sense are wrong usage. */
#include "cli/jfr2flame/settings.h"

#include "base/workers.h"
#include "profile/names.h"

enum {
    HEATMAP_BUCKET_NS = 20 * 1000 * 1000
};

static jfr_status choose_kinds(settings *s, jfr_error *err)
{
    s->kinds[KIND_EVENT] = s->collect.event != NULL;
    s->kinds[KIND_ALLOC] &= !s->kinds[KIND_LIVE] && !s->kinds[KIND_RETAINED];
    s->kinds[KIND_LIVE] &= !s->kinds[KIND_RETAINED];
    unsigned kinds = 0;
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++)
        kinds |= s->kinds[kind] ? KIND_BIT(kind) : 0;
    if (!kinds && s->collect.leak)
        kinds = KIND_BIT(KIND_NATIVE_MEMORY);
    s->collect.kinds = kinds;
    s->format.first_kind = kinds ? (profile_kind)__builtin_ctz(kinds) : KIND_CPU;

    writer_kind writer = s->output_format->writer;
    s->collect.first_kind_only = writer == WRITER_COLLAPSED || writer == WRITER_PPROF;
    unsigned others = kinds & (kinds - 1);
    if (others && s->collect.first_kind_only)
        return jfr_fail(err, JFR_INVALID,
                        "%s holds one kind of profile: choose --%s or --%s, or write html or otlp",
                        s->output_format->name, kind_option(s->format.first_kind),
                        kind_option((profile_kind)__builtin_ctz(others)));
    return JFR_OK;
}

typedef struct {
    bool applies;
    const char *text;
} objection;

static jfr_status check_combinations(const settings *s, jfr_error *err)
{
    const format_options *format = &s->format;
    writer_kind writer = s->output_format->writer;
    bool is_graph = writer == WRITER_HTML || writer == WRITER_COLLAPSED;
    bool is_otlp = writer == WRITER_OTLP;
    const objection errors[] = {
        {s->collect.weight && !s->collect.event, "--weight needs --event"},
        {format->normalize && !format->diff, "--normalize needs --diff; did you mean --norm?"},
        {format->diff && (!is_graph || s->output_format->is_heatmap),
         "--diff writes html or collapsed"},
        {format->timestamps && !is_otlp, "--timestamps needs -o otlp or -o otlp-json"},
        {format->timestamps && s->grain > 0,
         "--timestamps keeps every event, and --grain does not"},
        {(s->split || s->body_limit) && !is_otlp,
         "--split and --body-limit need -o otlp or -o otlp-json"},
    };
    for (size_t at = 0; at < JFR_COUNT_OF(errors); at++) {
        if (errors[at].applies)
            return jfr_fail(err, JFR_INVALID, "%s", errors[at].text);
    }
    const objection notes[] = {
        {s->collect.leak && !(s->collect.kinds & KIND_BIT(KIND_NATIVE_MEMORY)),
         "--leak applies only to --nativemem; --live shows the Java objects that stayed alive"},
        {s->collect.tail != DEFAULT_TAIL && !s->collect.leak, "--tail applies only to --leak"},
        {format->reverse && !is_graph, "--reverse applies only to html and collapsed"},
        {format->min_width_percent > 0 && !is_graph,
         "--minwidth applies only to html and collapsed"},
        {s->bci && !is_graph, "--bci applies only to html and collapsed"},
        {(format->service_name || s->resources.count) && !is_otlp,
         "--service-name and --resource apply only to OTLP"},
    };
    for (size_t at = 0; at < JFR_COUNT_OF(notes); at++) {
        if (notes[at].applies)
            say(console_sink(), MESSAGE_NOTE, "%s", notes[at].text);
    }
    return JFR_OK;
}

static unsigned key_fields_needed(const settings *s)
{
    unsigned position = (s->lines ? KEY_LINE : 0) | (s->bci ? KEY_BCI : 0);
    switch (s->output_format->writer) {
    case WRITER_COLLAPSED:
        return position | (s->format.threads ? KEY_THREAD : 0);
    case WRITER_HTML:
        return position | KEY_THREAD;
    case WRITER_PPROF:
        return KEY_LINE | KEY_THREAD;
    default:
        return KEY_LINE | KEY_THREAD | KEY_SPAN | KEY_PROCESS |
               (s->format.timestamps ? KEY_EVENT_TIMES : 0);
    }
}

jfr_status settings_complete(settings *s, jfr_error *err)
{
    JFR_TRY(choose_kinds(s, err));
    JFR_TRY(check_combinations(s, err));
    s->collect.key_fields = key_fields_needed(s);
    s->collect.bucket_ns = s->output_format->is_heatmap ? HEATMAP_BUCKET_NS : 0;
    /* The same lambda has another address and number in each run. */
    s->collect.style.norm |= s->format.diff;
    s->collect.style.no_counter = s->format.diff;
    s->format.total |= s->collect.weight != NULL;
    s->format.heatmap = s->output_format->is_heatmap;
    s->format.resources = s->resources.items;
    s->format.resource_count = s->resources.count;
    s->input.jobs = s->input.jobs ? s->input.jobs : jfr_processor_count();
    return JFR_OK;
}
