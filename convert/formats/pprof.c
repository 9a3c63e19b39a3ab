/* pprof. Its message is flat, so samples go out as they are made and the tables follow them. */
#include "convert/formats/format.h"
#include "convert/formats/location_table.h"
#include "convert/formats/proto_stream.h"
#include "convert/formats/series.h"
#include "profile/names.h"

#include <pprof.pb-c.h>

enum {
    ONLY_MAPPING = 1
};

typedef struct {
    location_table table;
    proto_stream stream;
    series_measures measures;
    uint32_t *thread_names; /* By thread; 0 until known. */
    jfr_buffer scratch;
} pprof_writer;

static uint32_t add_text(pprof_writer *w, const char *text)
{
    return location_table_string(&w->table, jfr_string_of(text));
}

static Pprof__ValueType value_type(pprof_writer *w, measure m)
{
    Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
    type.type = add_text(w, m.type);
    type.unit = add_text(w, m.unit);
    return type;
}

static void put_head(pprof_writer *w, const profile *model, const format_options *options)
{
    Pprof__ValueType types[2], *type_list[] = {&types[0], &types[1]};
    Pprof__Profile head = PPROF__PROFILE__INIT;
    /* pprof's convention is samples/count, whatever is counted. */
    if (w->measures.count.type)
        types[head.n_sample_type++] = value_type(w, (measure){"samples", "count"});
    if (w->measures.total.type)
        types[head.n_sample_type++] = value_type(w, w->measures.total);
    head.sample_type = type_list;
    if (head.n_sample_type == 2)
        head.default_sample_type = types[options->total].type;
    Pprof__ValueType period_type = value_type(w, w->measures.period_measure);
    head.period_type = &period_type;
    head.period = w->measures.period;
    head.time_nanos = model->start_ns;
    head.duration_nanos = model->end_ns > model->start_ns && model->start_ns > 0
                              ? model->end_ns - model->start_ns
                              : 0;
    proto_put(&w->stream, &head.base);
    JFR_VEC_FOR_EACH (diagnostic, &options->log->list) {
        w->scratch.size = 0;
        jfr_buffer_printf(&w->scratch, "%s%s",
                          diagnostic->severity == JFR_SEVERITY_DAMAGE ? "warning: " : "",
                          diagnostic->text);
        Pprof__Profile part = PPROF__PROFILE__INIT;
        part.n_comment = 1;
        part.comment = &(uint32_t){add_text(w, jfr_buffer_text(&w->scratch))};
        proto_put(&w->stream, &part.base);
    }
}

static uint32_t thread_label(pprof_writer *w, uint32_t thread)
{
    if (!w->thread_names[thread]) {
        w->scratch.size = 0;
        put_thread_name(&w->scratch, w->table.model, thread);
        w->thread_names[thread] = location_table_string(&w->table, jfr_buffer_string(&w->scratch));
    }
    return w->thread_names[thread];
}

/* Gives their number. */
static size_t set_labels(pprof_writer *w, const sample_key *key, uint32_t thread_key,
                         Pprof__Label *labels)
{
    const profile *model = w->table.model;
    Pprof__Label *next = labels;
    if (key->thread) {
        next->key = thread_key;
        next++->str = thread_label(w, key->thread);
    }
    profile_labels set = profile_labels_at(model, key->labels);
    for (uint32_t at = 0; at < set.count; at++) {
        next->key = location_table_string(&w->table, profile_string_at(model, set.items[at].key));
        next++->str =
            location_table_string(&w->table, profile_string_at(model, set.items[at].value));
    }
    return (size_t)(next - labels);
}

static void put_samples(pprof_writer *w, const profile_series *series)
{
    Pprof__Label labels[1 + MAX_LABELS], *label_list[1 + MAX_LABELS];
    for (size_t at = 0; at < JFR_COUNT_OF(labels); at++)
        pprof__label__init(label_list[at] = &labels[at]);
    Pprof__Sample entry = PPROF__SAMPLE__INIT, *entries[] = {&entry};
    Pprof__Profile part = PPROF__PROFILE__INIT;
    uint32_t thread_key = add_text(w, "thread");
    entry.label = label_list;
    entry.n_value = (w->measures.count.type != NULL) + (w->measures.total.type != NULL);
    part.n_sample = 1;
    part.sample = entries;
    JFR_VEC_FOR_EACH (sample, &series->samples) {
        if (w->table.failed || w->stream.failed)
            break;
        location_table_set_stack(&w->table, &sample->key);
        entry.n_location_id = w->table.stack.count;
        entry.location_id = w->table.stack.items;
        int64_t values[] = {sample->count, sample->total};
        entry.value = w->measures.count.type ? values : values + 1;
        entry.n_label = set_labels(w, &sample->key, thread_key, labels);
        /* An upper bound saves the pass that finds the exact size. */
        w->scratch.size = 0;
        uint8_t *bytes = jfr_buffer_reserve(
            &w->scratch, proto_max_bytes(entry.n_location_id + 3 * entry.n_label));
        if (bytes)
            proto_put_packed(&w->stream, bytes, pprof__profile__pack(&part, bytes));
    }
}

/* Without a mapping that says it has names, pprof looks for a binary to take them from. */
static void put_mapping(pprof_writer *w)
{
    Pprof__Mapping mapping = PPROF__MAPPING__INIT, *mappings[] = {&mapping};
    mapping.id = ONLY_MAPPING;
    mapping.filename = add_text(w, "java");
    mapping.has_functions = mapping.has_line_numbers = true;
    Pprof__Profile part = PPROF__PROFILE__INIT;
    part.n_mapping = 1;
    part.mapping = mappings;
    proto_put(&w->stream, &part.base);
}

static void put_locations(pprof_writer *w)
{
    Pprof__Line line = PPROF__LINE__INIT, *lines[] = {&line};
    Pprof__Location entry = PPROF__LOCATION__INIT, *entries[] = {&entry};
    Pprof__Profile part = PPROF__PROFILE__INIT;
    entry.mapping_id = ONLY_MAPPING;
    entry.n_line = part.n_location = 1;
    entry.line = lines;
    part.location = entries;
    for (entry.id = 1; entry.id < jfr_interner_count(&w->table.locations); entry.id++) {
        line.function_id = location_at(&w->table, entry.id)->function;
        line.line = location_at(&w->table, entry.id)->line;
        proto_put(&w->stream, &part.base);
    }
}

static void put_functions_and_strings(pprof_writer *w)
{
    Pprof__Function entry = PPROF__FUNCTION__INIT, *entries[] = {&entry};
    Pprof__Profile part = PPROF__PROFILE__INIT;
    part.n_function = 1;
    part.function = entries;
    for (entry.id = 1; entry.id < jfr_interner_count(&w->table.functions); entry.id++) {
        entry.name = function_name_at(&w->table, entry.id);
        proto_put(&w->stream, &part.base);
    }
    part.n_function = 0;
    part.string_table = location_table_strings(&w->table);
    part.n_string_table = part.string_table ? jfr_interner_count(&w->table.strings) : 0;
    proto_put(&w->stream, &part.base);
    free(part.string_table);
}

static jfr_status write_pprof(profile *model, const format_options *options, jfr_output *output,
                              jfr_error *err)
{
    profile_kind kind = first_kind_with_samples(model, options->first_kind);
    JFR_TRY(check_repeated_frames(model, kind, err));
    pprof_writer w = {.measures = measures_of(model, kind)};
    location_table_init(&w.table, model);
    w.thread_names = calloc(jfr_interner_count(&model->threads), sizeof *w.thread_names);
    if (w.thread_names && !w.table.failed) {
        proto_start(&w.stream, &pprof__profile__descriptor, output);
        put_head(&w, model, options);
        put_samples(&w, &model->series[kind]);
        put_mapping(&w);
        put_locations(&w);
        put_functions_and_strings(&w);
        proto_finish(&w.stream);
    }
    /* The stream's failures are the output's, and come out when that is committed. */
    bool failed = !w.thread_names || w.table.failed || w.scratch.failed;
    location_table_free(&w.table);
    proto_stream_free(&w.stream);
    jfr_buffer_free(&w.scratch);
    free(w.thread_names);
    return failed ? jfr_fail_nomem(err) : JFR_OK;
}

const output_format format_pprof = {"pprof",
                                    {".pprof", ".pb"},
                                    FORMAT_ONE_KIND | FORMAT_BINARY,
                                    KEY_LINE | KEY_THREAD | KEY_TRACE_IDS,
                                    .write = write_pprof};
const output_format format_pprof_gzip = {"pb.gz",
                                         {".pb.gz"},
                                         FORMAT_ONE_KIND | FORMAT_BINARY | FORMAT_GZIPPED,
                                         KEY_LINE | KEY_THREAD | KEY_TRACE_IDS,
                                         .write = write_pprof};
