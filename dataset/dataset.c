/* Opening a dataset, and its accessors. scan.c fills it. */
#include "dataset/dataset.h"

#include "base/macros.h"
#include "base/workers.h"

/* Damage is left for the scan to report. */
static jfr_status widen_span(time_span *span, const input_file *file, jfr_error *err)
{
    jfr_reader *reader;
    jfr_status status = input_file_open(file, &reader, NULL);
    for (jfr_chunk *chunk; reader && status != JFR_END && status != JFR_NOMEM;) {
        status = jfr_reader_next(reader, &chunk, NULL);
        if (chunk) {
            const jfr_chunk_info *info = jfr_chunk_get_info(chunk);
            span->start_ns = JFR_MIN(span->start_ns, info->start_ns);
            bool has_end = chunk_states_duration(info) || jfr_chunk_load(chunk, NULL) == JFR_OK;
            span->end_ns =
                JFR_MAX(span->end_ns, has_end ? find_chunk_end_ns(chunk) : info->start_ns);
        }
        jfr_chunk_free(chunk);
    }
    jfr_reader_close(reader);
    return status == JFR_NOMEM ? jfr_fail_nomem(err) : JFR_OK;
}

static jfr_status list_and_select(jfr_dataset *dataset, const jfr_dataset_opts *opts,
                                  jfr_error *err)
{
    time_point from = {0}, to = {0};
    if (opts->from)
        JFR_TRY(time_point_parse(opts->from, &from, err));
    if (opts->to)
        JFR_TRY(time_point_parse(opts->to, &to, err));
    JFR_TRY(input_files_list(&dataset->files, opts->inputs, opts->input_count, err));
    bool needs_span = time_point_is_relative(from) || time_point_is_relative(to);
    if (needs_span || (opts->flags & JFR_DATASET_RESCAN))
        JFR_TRY(input_files_copy_pipes(&dataset->files, err));
    time_span span = {INT64_MAX, INT64_MIN};
    for (size_t at = 0; needs_span && at < dataset->files.list.count; at++)
        JFR_TRY(widen_span(&span, &dataset->files.list.items[at], err));
    dataset->from = from;
    dataset->to = to;
    dataset->from_ns = time_point_resolve(from, span, INT64_MIN);
    dataset->to_ns = time_point_resolve(to, span, INT64_MAX);
    return JFR_OK;
}

jfr_status dataset_opts_copy(jfr_dataset_opts *known, const jfr_dataset_opts *given, jfr_error *err)
{
    JFR_TRY(jfr_options_copy(known, sizeof *known, given, err));
    if (known->flags & ~(uint64_t)(JFR_DATASET_KEEP_DUPLICATES | JFR_DATASET_RESCAN))
        return jfr_fail(err, JFR_UNSUPPORTED, "the options have a flag of a later release");
    if (known->input_count == 0)
        return jfr_fail(err, JFR_INVALID, "no input was given");
    for (size_t at = 0; at < known->input_count; at++) {
        if (!known->inputs[at].path)
            return jfr_fail(err, JFR_INVALID, "input %zu has no path or name", at);
    }
    known->struct_size = sizeof *known;
    known->jobs = known->jobs ? JFR_MIN(known->jobs, JFR_MAX_WORKERS) : jfr_processor_count();
    return JFR_OK;
}

jfr_status jfr_dataset_open(jfr_dataset **out, const jfr_dataset_opts *opts, jfr_error *err)
{
    *out = NULL;
    jfr_dataset_opts known;
    JFR_TRY(dataset_opts_copy(&known, opts, err));
    jfr_dataset *dataset = calloc(1, sizeof *dataset);
    if (!dataset)
        return jfr_fail_nomem(err);
    dataset->jobs = (unsigned)known.jobs;
    dataset->keep_duplicates = known.flags & JFR_DATASET_KEEP_DUPLICATES;
    if (known.listener)
        dataset->listener = *known.listener;
    jfr_status status = list_and_select(dataset, &known, err);
    if (status == JFR_OK)
        *out = dataset;
    else
        jfr_dataset_close(dataset);
    return status;
}

void jfr_dataset_close(jfr_dataset *dataset)
{
    if (!dataset)
        return;
    input_files_free(&dataset->files);
    streams_free(&dataset->streams);
    jfr_vec_free(&dataset->public_processes);
    free(dataset);
}

void jfr_dataset_range(const jfr_dataset *dataset, int64_t *from_ns, int64_t *to_ns)
{
    *from_ns = dataset->from_ns;
    *to_ns = dataset->to_ns;
}

unsigned jfr_dataset_jobs(const jfr_dataset *dataset)
{
    return dataset->jobs;
}

size_t jfr_dataset_process_count(const jfr_dataset *dataset)
{
    return dataset->public_processes.count;
}

const jfr_process *jfr_dataset_process(const jfr_dataset *dataset, size_t index)
{
    return index < dataset->public_processes.count ? &dataset->public_processes.items[index] : NULL;
}

size_t jfr_dataset_process_of(const jfr_dataset *dataset, uint32_t stream)
{
    bool is_known = stream < dataset->streams.list.count && dataset->public_processes.count > 0;
    return is_known ? dataset_stream(dataset, stream)->process : JFR_NOT_FOUND;
}
