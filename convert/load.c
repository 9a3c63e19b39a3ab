#include "convert/load.h"

#include "convert/formats/series.h"
#include "convert/formats/text_input.h"
#include "convert/inputs/sorted_inputs.h"
#include "convert/reports.h"
#include "convert/text_options.h"
#include "profile/rejoin/rejoin.h"
#include "profile/transform/transform.h"

#include <errno.h>
#include <fcntl.h>

#include <sys/stat.h>
#include <unistd.h>

static jfr_status load_recordings(const conversion *c, const sorted_inputs *sorted,
                                  const collect_options *collect, loaded_profile *loaded,
                                  jfr_error *err)
{
    jfr_dataset_opts opts = c->inputs;
    opts.listener = &c->listener;
    opts.inputs = sorted->recordings.items;
    opts.input_count = sorted->recordings.count;
    jfr_dataset *dataset;
    JFR_TRY(jfr_dataset_open(&dataset, &opts, err));
    jfr_status status = c->scan ? c->scan(c->scan_context, dataset, collect, loaded->model, err)
                                : collect_with_reports(c, dataset, *collect, loaded, err);
    if (loaded->reports.dataset != dataset && loaded->batch_dataset != dataset)
        jfr_dataset_close(dataset);
    return status;
}

static jfr_status load_text(const jfr_listener *listener, loaded_profile *loaded,
                            const jfr_input *input, jfr_error *err)
{
    bool is_standard = !input->data && strcmp(input->path, "-") == 0;
    int fd = input->data || is_standard ? STDIN_FILENO : open(input->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return jfr_fail_os(err, errno, "cannot read %s", input->path);
    struct stat info;
    uint64_t size = input->data                                      ? input->size
                    : fstat(fd, &info) == 0 && S_ISREG(info.st_mode) ? (uint64_t)info.st_size
                                                                     : 0;
    jfr_stream *raw =
        input->data ? jfr_stream_of_memory(input->data, input->size) : jfr_stream_of_fd(fd);
    const char *name = is_standard ? "standard input" : input->path;
    jfr_status status =
        raw ? read_text_input(loaded->model, &loaded->reports, raw, size, name, listener, err)
            : jfr_fail_nomem(err);
    if (raw)
        jfr_stream_pop(raw);
    if (!input->data && !is_standard)
        close(fd);
    return status;
}

/* One bad input among several is damage, and the rest go on. */
static jfr_status count_result(const jfr_listener *listener, jfr_status status, bool is_alone,
                               size_t *successes, const jfr_error *err)
{
    *successes += status == JFR_OK;
    if (status == JFR_OK || status == JFR_NOMEM || status == JFR_INVALID || is_alone)
        return status;
    diagnose_damage(listener, "unreadable-input", NULL, "%s", err->message);
    return JFR_OK;
}

static jfr_status load_sorted(const conversion *c, const sorted_inputs *sorted,
                              collect_options collect, loaded_profile *loaded, jfr_error *err)
{
    const jfr_listener *listener = &c->listener;
    size_t successes = 0;
    if (sorted->texts.count > 0) {
        JFR_TRY(check_options_fit_text(c, err));
        /* Text belongs to no JVM. */
        collect.key_fields &= ~(unsigned)KEY_PROCESS;
        collect.batch_samples = 0;
    }
    if (sorted->recordings.count > 0) {
        jfr_status status = load_recordings(c, sorted, &collect, loaded, err);
        JFR_TRY(count_result(listener, status, sorted->texts.count == 0, &successes, err));
    }
    bool is_alone = sorted->texts.count == 1 && sorted->recordings.count == 0;
    JFR_VEC_FOR_EACH (text, &sorted->texts)
        JFR_TRY(count_result(listener, load_text(listener, loaded, text, err), is_alone, &successes,
                             err));
    if (sorted->texts.count > 0)
        loaded->model->processes.count = 0;
    return successes ? JFR_OK : jfr_fail(err, JFR_CORRUPT, "none of the inputs could be read");
}

static jfr_status refuse_output_among(const input_list *inputs, const char *path, jfr_error *err)
{
    JFR_VEC_FOR_EACH (each, inputs)
        JFR_TRY(input_refuse_as_output(each, path, err));
    return JFR_OK;
}

static jfr_status load_side(const conversion *c, const jfr_input *inputs, size_t count,
                            const char *output, const collect_options *collect,
                            loaded_profile *loaded, jfr_error *err)
{
    sorted_inputs sorted = {0};
    jfr_status status = sort_inputs(&sorted, inputs, count, &c->listener, err);
    if (status == JFR_OK)
        status = refuse_output_among(&sorted.texts, output, err);
    if (status == JFR_OK)
        status = refuse_output_among(&sorted.recordings, output, err);
    loaded->has_text |= sorted.texts.count > 0;
    if (status == JFR_OK)
        status = load_sorted(c, &sorted, *collect, loaded, err);
    loaded->has_recordings |= sorted.recordings.count > 0;
    sorted_inputs_free(&sorted);
    return status;
}

typedef struct {
    size_t sample_count;
    profile_unit unit;
} base_series;

static void check_units_agree(const conversion *c, profile *model, const base_series *base)
{
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++) {
        profile_series *both = &model->series[kind];
        if (base[kind].sample_count == 0 || both->samples.count == base[kind].sample_count ||
            both->unit == base[kind].unit)
            continue;
        both->unit = UNIT_PLAIN;
        diagnose_kind(
            &c->listener, "mixed-units", kind_name(kind),
            "BASE and NEW weigh it in different units, so only the counts can be compared");
    }
}

static jfr_status load_both_sides(const conversion *c, const char *output, loaded_profile *loaded,
                                  jfr_error *err)
{
    profile *model = loaded->model;
    collect_options collect = c->collect;
    collect.side = "BASE";
    JFR_TRY(load_side(c, c->inputs.inputs, 1, output, &collect, loaded, err));
    diff_end_base(model);
    loaded->base_evidence = loaded->evidence;
    loaded->evidence = (thread_stacks){0};
    size_t base_processes = model->processes.count;
    base_series base[KIND_COUNT];
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++)
        base[kind] = (base_series){model->series[kind].samples.count, model->series[kind].unit};
    loaded->first_kind = first_kind_with_samples(model, loaded->first_kind);
    if (collect.first_kind_only && !collect.kinds && loaded->first_kind < KIND_EVENT &&
        has_samples(model))
        collect.kinds = KIND_BIT(loaded->first_kind);
    collect.side = "NEW";
    JFR_TRY(load_side(c, c->inputs.inputs + 1, 1, output, &collect, loaded, err));
    check_units_agree(c, model, base);
    diff_end_new(model);
    /* The page describes the sides by the first two. */
    if (base_processes != 1 || model->processes.count != 2)
        model->processes.count = 0;
    return JFR_OK;
}

static void rejoin(const conversion *c, const loaded_profile *loaded)
{
    bool is_diff = conversion_has(c, JFR_CONVERT_DIFF);
    rejoin_options options = {
        .is_diff = is_diff,
        .evidence = {is_diff ? &loaded->base_evidence : &loaded->evidence, &loaded->evidence},
        .jobs = (unsigned)c->inputs.jobs,
        .listener = &c->listener,
    };
    rejoin_stacks(loaded->model, &options);
}

jfr_status load_inputs(const conversion *c, const char *output, loaded_profile *loaded,
                       jfr_error *err)
{
    loaded->first_kind = c->first_kind;
    JFR_TRY(conversion_has(c, JFR_CONVERT_DIFF)
                ? load_both_sides(c, output, loaded, err)
                : load_side(c, c->inputs.inputs, c->inputs.input_count, output, &c->collect, loaded,
                            err));
    if (loaded->has_text)
        apply_options_to_text(c, loaded);
    if (conversion_has(c, JFR_CONVERT_REJOIN) && !loaded->model->failed)
        rejoin(c, loaded);
    return loaded->model->failed ? jfr_fail_nomem(err) : JFR_OK;
}
