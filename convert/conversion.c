#include "convert/conversion.h"

#include "convert/formats/otlp_servers.h"
#include "dataset/labels.h"

#include <stdio.h>

#define DEFAULT_TAIL 0.1

enum {
    SLOWEST_SPAN_COUNT = 100,
    KNOWN_FLAGS = ((JFR_CONVERT_SPLIT << 1) - 1) | JFR_CONVERT_REJOIN
};

static jfr_status parse_kinds(const char *names, unsigned *kinds, jfr_error *err)
{
    for (const char *at = names; at && *(at += strspn(at, ", "));) {
        jfr_string name = {at, strcspn(at, ", ")};
        profile_kind kind = 0;
        while (kind < KIND_TEXT && !jfr_string_is(name, kind_name(kind)))
            kind++;
        if (kind == KIND_TEXT || kind == KIND_EVENT)
            return jfr_fail(err, JFR_INVALID, "'%.*s' is not a kind of profile",
                            JFR_STRING_ARGS(name));
        *kinds |= KIND_BIT(kind);
        at += name.size;
    }
    return JFR_OK;
}

static jfr_status choose_kinds(conversion *c, jfr_error *err)
{
    unsigned kinds = c->opts.event ? KIND_BIT(KIND_EVENT) : 0;
    JFR_TRY(parse_kinds(c->opts.kinds, &kinds, err));
    /* As in jfrconv, "alloc" with "live" means the live objects. */
    if (kinds & (KIND_BIT(KIND_LIVE) | KIND_BIT(KIND_RETAINED)))
        kinds &= ~KIND_BIT(KIND_ALLOC);
    if (kinds & KIND_BIT(KIND_RETAINED))
        kinds &= ~KIND_BIT(KIND_LIVE);
    if (!kinds && conversion_has(c, JFR_CONVERT_LEAK))
        kinds = KIND_BIT(KIND_NATIVE_MEMORY);
    c->collect.kinds = kinds;
    if (__builtin_popcount(kinds) == 1 &&
        kind_definition_of((profile_kind)__builtin_ctz(kinds))->shows_totals)
        c->opts.flags |= JFR_CONVERT_TOTAL;
    c->first_kind = kinds ? (profile_kind)__builtin_ctz(kinds) : KIND_CPU;

    unsigned others = kinds & (kinds - 1);
    if (!others || !c->collect.first_kind_only)
        return JFR_OK;
    char two[64];
    snprintf(two, sizeof two, "%s,%s", kind_name(c->first_kind),
             kind_name((profile_kind)__builtin_ctz(others)));
    return fail_with_advice(&c->listener,
                            (jfr_diagnostic){.code = "several-kinds",
                                             .text = "this format holds one kind of profile",
                                             .subjects = two},
                            err);
}

typedef struct {
    bool applies;
    const char *code, *text;
} objection;

static jfr_status refuse_conflicts(const conversion *c, const otlp_server *server, jfr_error *err)
{
    const jfr_convert_opts *opts = &c->opts;
    bool is_diff = conversion_has(c, JFR_CONVERT_DIFF), is_otlp = c->format->traits & FORMAT_OTLP;
    bool has_times = conversion_has(c, JFR_CONVERT_TIMESTAMPS);
    const objection errors[] = {
        {opts->weight && !opts->event, "weight-without-event", "a weight needs an event type"},
        {conversion_has(c, JFR_CONVERT_NORMALIZE) && !is_diff, "normalize-without-diff",
         "only a diff can be normalized"},
        {is_diff && !(c->format->traits & FORMAT_DIFF), "diff-format",
         "this format cannot show a difference"},
        {is_diff && c->inputs.input_count != 2, "diff-inputs", "a diff takes two inputs"},
        {has_times && !is_otlp, "timestamps-format", "only OTLP has timestamps"},
        {has_times && opts->grain > 0, "timestamps-with-grain",
         "timestamps keep every event, and a grain does not"},
        {(conversion_has(c, JFR_CONVERT_SPLIT) || opts->body_limit_bytes || opts->otlp_server) &&
             !is_otlp,
         "split-format", "only OTLP has bodies to limit or split"},
        {has_times && !server->takes_timestamps, "timestamps-server",
         "this server takes one value for each sample, and no timestamps"},
        {opts->skip < 0 || opts->limit < 0 || !(opts->grain >= 0) ||
             !(opts->tail >= 0 && opts->tail <= 1),
         "out-of-range", "skip, limit, grain or tail is out of range"},
    };
    for (size_t at = 0; at < JFR_COUNT_OF(errors); at++) {
        if (errors[at].applies)
            return fail_with_advice(
                &c->listener, (jfr_diagnostic){.code = errors[at].code, .text = errors[at].text},
                err);
    }
    for (size_t at = 0; at < opts->resources.count; at++) {
        if (!strchr(opts->resources.items[at], '='))
            return jfr_fail(err, JFR_INVALID, "a resource attribute must be KEY=VALUE");
    }
    return JFR_OK;
}

static void note_ignored_options(const conversion *c)
{
    const jfr_convert_opts *opts = &c->opts;
    bool is_graph = c->format->traits & FORMAT_GRAPH;
    const objection notes[] = {
        {c->collect.leak && !(c->collect.kinds & KIND_BIT(KIND_NATIVE_MEMORY)), "ignored-leak",
         "only native memory has frees to match"},
        {c->collect.tail != DEFAULT_TAIL && !c->collect.leak, "ignored-tail",
         "a tail applies only to native leaks"},
        {conversion_has(c, JFR_CONVERT_REVERSE) && !is_graph, "ignored-reverse",
         "this format cannot be reversed"},
        {opts->min_width_percent > 0 && !is_graph, "ignored-minwidth",
         "this format keeps narrow frames"},
        {conversion_has(c, JFR_CONVERT_BCI) && !is_graph, "ignored-bci",
         "this format has no bytecode indexes"},
        {opts->limit && !(c->format->traits & FORMAT_TERMINAL), "ignored-limit",
         "this format has no limit on its rows"},
        {(opts->service_name || opts->resources.count) && !(c->format->traits & FORMAT_OTLP),
         "ignored-resource", "this format has no resource attributes"},
    };
    for (size_t at = 0; at < JFR_COUNT_OF(notes); at++) {
        if (notes[at].applies)
            diagnose_note(&c->listener, notes[at].code, "%s", notes[at].text);
    }
}

static unsigned label_fields_of(jfr_text_list keys)
{
    unsigned fields = 0;
    for (size_t at = 0; at < keys.count; at++)
        fields |= label_is_trace_id(jfr_string_of(keys.items[at])) ? KEY_TRACE_IDS : KEY_LABELS;
    return fields;
}

static collect_options collect_options_of(const conversion *c)
{
    const jfr_convert_opts *opts = &c->opts;
    bool is_diff = conversion_has(c, JFR_CONVERT_DIFF);
    bool has_bci = conversion_has(c, JFR_CONVERT_BCI) && (c->format->traits & FORMAT_GRAPH);
    return (collect_options){
        .first_kind_only = c->format->traits & FORMAT_ONE_KIND,
        .every_kind = c->format->traits & FORMAT_LEAKS,
        .key_fields =
            c->format->key_fields | (has_bci ? KEY_BCI : 0) | label_fields_of(opts->by_labels) |
            (conversion_has(c, JFR_CONVERT_LINES) ? KEY_LINE : 0) |
            (conversion_has(c, JFR_CONVERT_THREADS | JFR_CONVERT_REJOIN) ? KEY_THREAD : 0) |
            (conversion_has(c, JFR_CONVERT_TIMESTAMPS) ? KEY_EVENT_TIMES : 0),
        .bucket_ns = c->format->bucket_ns,
        /* The same lambda has another address and number in each run. */
        .style = {.dot = conversion_has(c, JFR_CONVERT_DOT),
                  .simple = conversion_has(c, JFR_CONVERT_SIMPLE),
                  .norm = conversion_has(c, JFR_CONVERT_NORM) || is_diff},
        .mark_truncated = conversion_has(c, JFR_CONVERT_MARK_TRUNCATED | JFR_CONVERT_REJOIN),
        .event = opts->event,
        .weight = opts->weight,
        .source = opts->source,
        .leak = conversion_has(c, JFR_CONVERT_LEAK),
        .tail = conversion_has(c, JFR_CONVERT_TAIL) ? opts->tail : DEFAULT_TAIL,
        .states = opts->states,
        .latency_ns = opts->latency_ns,
        .has_latency = conversion_has(c, JFR_CONVERT_LATENCY),
        .tag = opts->tag,
        .spans = opts->spans,
        .labels = opts->labels,
        .by_labels = opts->by_labels,
        .slowest_span_count = c->format->key_fields & KEY_SLOWEST_SPANS ? SLOWEST_SPAN_COUNT : 0,
    };
}

jfr_status conversion_init(conversion *c, const jfr_dataset_opts *inputs,
                           const jfr_convert_opts *opts, const char *output, jfr_error *err)
{
    *c = (conversion){.format = format_of_path(output)};
    JFR_TRY(dataset_opts_copy(&c->inputs, inputs, err));
    JFR_TRY(jfr_options_copy(&c->opts, sizeof c->opts, opts, err));
    if (c->opts.flags & ~(uint64_t)KNOWN_FLAGS)
        return jfr_fail(err, JFR_UNSUPPORTED, "the options have a flag of a later release");
    if (c->inputs.listener)
        c->listener = *c->inputs.listener;
    if (c->opts.format)
        JFR_TRY(format_of_name(&c->format, c->opts.format, err));
    if (!c->format)
        c->format = default_format(&c->opts);
    const otlp_server *server;
    JFR_TRY(otlp_server_of_name(&server, c->opts.otlp_server, err));
    c->collect = collect_options_of(c);
    if (server->max_series && !conversion_has(c, JFR_CONVERT_THREADS))
        c->collect.key_fields &= ~(unsigned)KEY_THREAD;
    JFR_TRY(choose_kinds(c, err));
    JFR_TRY(refuse_conflicts(c, server, err));
    note_ignored_options(c);
    return JFR_OK;
}
