#include "convert/formats/ranking.h"

#include "base/visible.h"
#include "convert/formats/series.h"
#include "profile/amounts.h"

#include <math.h>

enum {
    VALUE_WIDTH = 10,
    SHARE_WIDTH = 7,
};

void ranking_add(const ranking *r, amount *to, const profile_sample *sample)
{
    int64_t *side = r->options->diff && sample->key.process == 0 ? &to->base : &to->value;
    *side = add_clamped(*side, r->options->total ? sample->total : sample->count);
}

static void put_sum(ranking *r, int64_t sum)
{
    put_amount(&r->out, (double)sum, r->unit, 0);
    jfr_buffer_put_text(&r->out, r->unit != UNIT_SAMPLES ? "" : sum == 1 ? " sample" : " samples");
}

void ranking_begin(ranking *r, const profile *model, const format_options *options,
                   const char *heading, size_t default_limit)
{
    profile_kind kind = first_kind_with_samples(model, options->first_kind);
    *r = (ranking){model, options, kind, &model->series[kind], .base_scale = 1};
    r->unit = options->total ? r->series->unit : UNIT_SAMPLES;
    r->limit = options->asked->limit ? (size_t)options->asked->limit : default_limit;
    r->name_numbers =
        calloc((size_t)jfr_interner_count(&model->locations) + jfr_interner_count(&model->threads),
               sizeof *r->name_numbers);
    r->failed = !r->name_numbers;
    JFR_VEC_FOR_EACH (sample, &r->series->samples)
        ranking_add(r, &r->sum, sample);

    jfr_buffer_put_text(&r->out, heading);
    if (kind != KIND_TEXT)
        jfr_buffer_printf(&r->out, "%s, ", kind_name(kind));
    if (options->diff) {
        put_sum(r, r->sum.base);
        jfr_buffer_put_text(&r->out, " in BASE and ");
    }
    put_sum(r, r->sum.value);
    jfr_buffer_put_text(&r->out, options->diff ? " in NEW" : "");
    if (format_asked(options, JFR_CONVERT_NORMALIZE) && r->sum.base > 0 && r->sum.value > 0) {
        r->base_scale = (double)r->sum.value / (double)r->sum.base;
        jfr_buffer_put_text(&r->out, "; BASE is scaled to NEW's sum");
    }
    jfr_buffer_put_u8(&r->out, '\n');
}

jfr_status ranking_finish(ranking *r, jfr_output *output, jfr_error *err)
{
    bool failed = r->failed || r->scratch.failed || r->frames.failed;
    if (!failed)
        jfr_output_drain(output, &r->out);
    jfr_interner_free(&r->names);
    free(r->name_numbers);
    jfr_buffer_free(&r->scratch);
    jfr_buffer_free(&r->frames);
    jfr_buffer_free(&r->out);
    return failed ? jfr_fail_nomem(err) : JFR_OK;
}

static uint32_t name_number(ranking *r, uint32_t *known, uint32_t index,
                            void (*put_name)(jfr_buffer *, const profile *, uint32_t))
{
    if (*known == 0) {
        r->scratch.size = 0;
        put_name(&r->scratch, r->model, index);
        *known = jfr_intern(&r->names, jfr_buffer_string(&r->scratch).data, r->scratch.size) + 1;
        r->failed |= *known == 0;
    }
    return *known ? *known - 1 : 0;
}

uint32_t ranking_frame_name(ranking *r, profile_frame frame)
{
    uint32_t location = frame_location(frame);
    return name_number(r, &r->name_numbers[location], location, put_location_name);
}

uint32_t ranking_thread_name(ranking *r, uint32_t thread)
{
    uint32_t *known = &r->name_numbers[jfr_interner_count(&r->model->locations) + thread];
    return name_number(r, known, thread, put_thread_name);
}

static double base_of(const ranking *r, amount of)
{
    return (double)of.base * r->base_scale;
}

double ranking_weight(const ranking *r, amount of)
{
    return r->options->diff ? fabs((double)of.value - base_of(r, of)) : (double)of.value;
}

bool ranking_is_wide(const ranking *r, amount of)
{
    double share = r->options->asked->min_width_percent / 100;
    return (of.base != 0 && (share == 0 || (double)of.base >= (double)r->sum.base * share)) ||
           (of.value != 0 && (share == 0 || (double)of.value >= (double)r->sum.value * share));
}

void ranking_put_headings(ranking *r, const char *name)
{
    if (r->options->diff)
        jfr_buffer_printf(&r->out, "%*s base %*s ", VALUE_WIDTH - (int)strlen(" base"), name,
                          VALUE_WIDTH, "new");
    jfr_buffer_printf(&r->out, "%*s %*s ", VALUE_WIDTH, r->options->diff ? "change" : name,
                      SHARE_WIDTH, "%");
}

static void put_column(ranking *r, double value, unsigned flags)
{
    r->scratch.size = 0;
    put_amount(&r->scratch, value, r->unit, flags);
    jfr_buffer_printf(&r->out, "%*s ", VALUE_WIDTH, jfr_buffer_text(&r->scratch));
}

void ranking_put_amount(ranking *r, amount of)
{
    bool is_diff = r->options->diff;
    double shown = (double)of.value - base_of(r, of);
    double whole = is_diff ? base_of(r, r->sum) : (double)r->sum.value;
    if (is_diff) {
        put_column(r, base_of(r, of), 0);
        put_column(r, (double)of.value, 0);
    }
    put_column(r, shown, is_diff ? AMOUNT_SIGNED : 0);
    if (whole > 0)
        jfr_buffer_printf(&r->out, is_diff && shown != 0 ? "%+*.1f%% " : "%*.1f%% ",
                          SHARE_WIDTH - 1, 100 * shown / whole);
    else
        jfr_buffer_printf(&r->out, "%*s ", SHARE_WIDTH, "-");
}

void ranking_put_name(ranking *r, uint32_t name)
{
    jfr_buffer_put_visible(&r->out, jfr_interner_key(&r->names, name));
}

void ranking_put_rest(ranking *r, size_t count)
{
    if (count > 0)
        jfr_buffer_printf(&r->out, "(%zu more not shown)\n", count);
}
