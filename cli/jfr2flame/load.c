/* Reads recordings and text into one model. */
#include "cli/jfr2flame/conversion.h"

#include "cli/jfr2flame/load_recordings.h"
#include "cli/jfr2flame/sorted_inputs.h"
#include "cli/jfr2flame/text_options.h"
#include "convert/formats/series.h"
#include "convert/formats/text_input.h"
#include "profile/transform/transform.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* For the page to show. It joins the model's remarks last, since those are said when read. */
typedef struct {
    profile *model;
    JFR_VEC(uint32_t) remarks;
} kept_damage;

static void keep_damage(void *context, message_level level, const char *text)
{
    kept_damage *kept = context;
    if (level != MESSAGE_DAMAGE)
        return;
    jfr_buffer remark = {0};
    jfr_buffer_printf(&remark, "%s%s", remark_prefix(level), text);
    uint32_t string = profile_add_string(kept->model, jfr_buffer_string(&remark));
    kept->model->failed |= remark.failed || !jfr_vec_push(&kept->remarks, string);
    jfr_buffer_free(&remark);
}

static jfr_status load_text(const message_sink *messages, profile *model, const char *path,
                            jfr_error *err)
{
    bool is_standard = strcmp(path, "-") == 0;
    int fd = is_standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return jfr_fail_os(err, errno, "cannot read %s", path);
    const char *name = is_standard ? "standard input" : path;
    size_t remarks = model->remarks.count;
    jfr_status status = read_text_input(model, fd, name, messages, err);
    if (!is_standard)
        close(fd);
    for (; remarks < model->remarks.count; remarks++)
        say(messages, MESSAGE_NOTE, "%s: %s", name,
            profile_string_at(model, model->remarks.items[remarks]).data);
    return status;
}

/* One bad input among several is damage, and the rest go on. */
static jfr_status count_result(const message_sink *messages, jfr_status status, bool is_alone,
                               size_t *successes, const jfr_error *err)
{
    *successes += status == JFR_OK;
    if (status == JFR_OK || status == JFR_NOMEM || status == JFR_INVALID || is_alone)
        return status;
    say(messages, MESSAGE_DAMAGE, "%s", err->message);
    return JFR_OK;
}

static jfr_status load_sorted(const conversion *c, const sorted_inputs *sorted,
                              collect_options collect, profile *model, const message_sink *messages,
                              jfr_error *err)
{
    size_t successes = 0;
    if (sorted->texts.count > 0) {
        JFR_TRY(check_options_fit_text(c, err));
        /* Text belongs to no JVM. */
        collect.key_fields &= ~(unsigned)KEY_PROCESS;
    }
    if (sorted->recordings.count > 0) {
        scan_options walk = {sorted->recordings.items, sorted->recordings.count, c->jobs,
                             c->settings->input.keep_duplicates, c->messages};
        jfr_status status = load_recordings(model, &walk, collect, c->settings, err);
        JFR_TRY(count_result(messages, status, sorted->texts.count == 0, &successes, err));
    }
    bool is_alone = sorted->texts.count == 1 && sorted->recordings.count == 0;
    JFR_VEC_FOR_EACH (path, &sorted->texts)
        JFR_TRY(count_result(messages, load_text(messages, model, *path, err), is_alone, &successes,
                             err));
    if (sorted->texts.count > 0)
        model->processes.count = 0;
    return successes ? JFR_OK : jfr_fail(err, JFR_CORRUPT, "none of the inputs could be read");
}

static jfr_status load_side(const conversion *c, cli_words inputs, const collect_options *collect,
                            loaded_profile *loaded, jfr_error *err)
{
    sorted_inputs sorted = {0};
    kept_damage damage = {.model = loaded->model};
    message_tap tap = {c->messages, keep_damage, &damage};
    message_sink messages = sink_through(&tap);
    jfr_status status = sort_inputs(&sorted, inputs, &messages, err);
    /* Which files of a directory are text inputs is known only now. */
    if (status == JFR_OK)
        status = cli_check_not_an_input(
            c->output, (cli_words){(char **)sorted.texts.items, sorted.texts.count}, err);
    if (status == JFR_OK)
        status = load_sorted(c, &sorted, *collect, loaded->model, &messages, err);
    JFR_VEC_FOR_EACH (remark, &damage.remarks)
        loaded->model->failed |= !jfr_vec_push(&loaded->model->remarks, *remark);
    jfr_vec_free(&damage.remarks);
    loaded->has_text |= sorted.texts.count > 0;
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
        say(&c->messages, MESSAGE_NOTE,
            "BASE and NEW weigh --%s in different units, so only the counts can be compared",
            kind_option(kind));
    }
}

static jfr_status load_both_sides(const conversion *c, loaded_profile *loaded, jfr_error *err)
{
    profile *model = loaded->model;
    collect_options collect = c->settings->collect;
    JFR_TRY(load_side(c, (cli_words){c->inputs.items, 1}, &collect, loaded, err));
    diff_end_base(model);
    size_t base_processes = model->processes.count;
    base_series base[KIND_COUNT];
    for (profile_kind kind = 0; kind < KIND_COUNT; kind++)
        base[kind] = (base_series){model->series[kind].samples.count, model->series[kind].unit};
    loaded->first_kind = first_kind_with_samples(model, loaded->first_kind);
    if (collect.first_kind_only && !collect.kinds && loaded->first_kind < KIND_EVENT &&
        has_samples(model))
        collect.kinds = KIND_BIT(loaded->first_kind);
    JFR_TRY(load_side(c, (cli_words){c->inputs.items + 1, 1}, &collect, loaded, err));
    check_units_agree(c, model, base);
    diff_end_new(model);
    /* The page describes the sides by the first two. */
    if (base_processes != 1 || model->processes.count != 2)
        model->processes.count = 0;
    return JFR_OK;
}

jfr_status load_inputs(const conversion *c, loaded_profile *loaded, jfr_error *err)
{
    const settings *s = c->settings;
    loaded->first_kind = s->format.first_kind;
    JFR_TRY(s->format.diff ? load_both_sides(c, loaded, err)
                           : load_side(c, c->inputs, &s->collect, loaded, err));
    if (loaded->has_text)
        apply_options_to_text(c, loaded);
    return loaded->model->failed ? jfr_fail_nomem(err) : JFR_OK;
}
