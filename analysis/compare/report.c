/* A comparison as text and as JSON. */
#include "analysis/compare/compare.h"

#include "base/json.h"
#include "base/visible.h"
#include "profile/amounts.h"

enum {
    JSON_VERSION = 1,
    MAX_DOUBTFUL_ROWS = 5,
};

static bool knows_spread(const comparison *result)
{
    return result->run_counts[SIDE_BASE] + result->run_counts[SIDE_NEW] > SIDE_COUNT;
}

static const char *caveat_of(const comparison *result)
{
    if (!knows_spread(result))
        return "With one run a side only sampling error is known, not the spread between runs, so "
               "the intervals are too narrow.";
    if (result->run_counts[SIDE_BASE] == 1 || result->run_counts[SIDE_NEW] == 1)
        return "One side has one run, and is taken to spread as the other does.";
    return NULL;
}

static void put_name(jfr_buffer *out, const run_change *change)
{
    jfr_buffer_put_visible(out, change->name.data ? change->name : jfr_string_of("Total"));
    jfr_buffer_put_text(out, change->is_self ? " (self)" : "");
}

static void put_row(jfr_buffer *out, const comparison *result, const run_change *change)
{
    const double values[] = {change->means[SIDE_BASE], change->means[SIDE_NEW], change->change};
    jfr_buffer cell = {0};
    for (size_t at = 0; at < JFR_COUNT_OF(values); at++) {
        cell.size = 0;
        put_amount(&cell, values[at], result->unit, at == 2 ? AMOUNT_SIGNED : 0);
        jfr_buffer_printf(out, "%10s ", jfr_buffer_text(&cell));
    }
    cell.size = 0;
    jfr_buffer_printf(&cell, "%+.1f%% to %+.1f%%", percent_of_base(result, change->low),
                      percent_of_base(result, change->high));
    jfr_buffer_printf(out, "%+8.1f%% %19s  ", percent_of_base(result, change->change),
                      jfr_buffer_text(&cell));
    put_name(out, change);
    if (!change->name.data && !change->is_significant)
        jfr_buffer_put_text(out, " (within the noise)");
    jfr_buffer_put_u8(out, '\n');
    out->failed |= cell.failed;
    jfr_buffer_free(&cell);
}

/* Gives their number. */
static size_t put_rows(jfr_buffer *out, const comparison *result, bool significant,
                       const char *heading)
{
    size_t count = 0;
    JFR_VEC_FOR_EACH (change, &result->changes) {
        if (change->is_significant != significant || (!significant && count == MAX_DOUBTFUL_ROWS))
            continue;
        if (count++ == 0)
            jfr_buffer_printf(out, "\n%s\n", heading);
        put_row(out, result, change);
    }
    return count;
}

static void put_gate(jfr_buffer *out, const comparison *result)
{
    double limit = result->options.gate_percent, high = percent_of_base(result, result->total.high);
    if (comparison_fails_gate(result)) {
        jfr_buffer_put_text(out, "Gate failed: ");
        put_name(out, &result->worst);
        jfr_buffer_printf(out, " grew by %.1f%% of BASE's total, which is above %g%%.\n",
                          percent_of_base(result, result->worst.change), limit);
        return;
    }
    jfr_buffer_printf(out, "Gate passed: no significant growth is above %g%% of BASE's total.\n",
                      limit);
    if (high > limit)
        jfr_buffer_printf(out,
                          "The total may still have grown by up to %.1f%%; more or longer runs "
                          "narrow that.\n",
                          high);
}

void comparison_put_text(jfr_buffer *out, const comparison *result)
{
    const compare_options *options = &result->options;
    jfr_buffer_printf(out, "%s per ",
                      options->kind == KIND_TEXT ? "Value" : kind_title(options->kind));
    jfr_buffer_put_visible(out, jfr_string_of(options->per ? options->per : "run"));
    for (run_side side = 0; side < SIDE_COUNT; side++)
        jfr_buffer_printf(out, "%s %zu run%s with %.0f samples", side ? ", NEW" : ". BASE has",
                          result->run_counts[side], result->run_counts[side] == 1 ? "" : "s",
                          result->samples[side]);
    jfr_buffer_printf(out, ".\n\n%10s %10s %10s %9s %19s\n", "Base", "New", "Change", "Of total",
                      "95% interval");
    put_row(out, result, &result->total);
    if (put_rows(out, result, true, "Significant changes") == 0)
        jfr_buffer_put_text(out, "\nNo method has changed significantly.\n");
    put_rows(out, result, false, "Largest differences within the noise");
    const char *caveat = caveat_of(result);
    if (caveat || result->evens_speed || options->has_gate)
        jfr_buffer_put_u8(out, '\n');
    if (caveat)
        jfr_buffer_printf(out, "%s\n", caveat);
    if (result->evens_speed)
        jfr_buffer_put_text(out, "Whole runs were faster or slower than others, so a method's "
                                 "change is taken at equal speed.\n");
    if (options->has_gate)
        put_gate(out, result);
}

static void put_json_change(jfr_json *json, const char *key, const comparison *result,
                            const run_change *change)
{
    jfr_json_begin_object(json, key);
    if (change->name.data) {
        jfr_json_string(json, "name", change->name);
        jfr_json_bool(json, "self", change->is_self);
    }
    jfr_json_double(json, "base", change->means[SIDE_BASE]);
    jfr_json_double(json, "new", change->means[SIDE_NEW]);
    jfr_json_double(json, "change", change->change);
    jfr_json_double(json, "percentOfTotal", percent_of_base(result, change->change));
    jfr_json_begin_array(json, "interval");
    jfr_json_double(json, NULL, change->low);
    jfr_json_double(json, NULL, change->high);
    jfr_json_end_array(json);
    jfr_json_bool(json, "significant", change->is_significant);
    jfr_json_end_object(json);
}

static void put_json_gate(jfr_json *json, const comparison *result)
{
    if (!result->options.has_gate) {
        jfr_json_null(json, "gate");
        return;
    }
    jfr_json_begin_object(json, "gate");
    jfr_json_double(json, "failAbovePercent", result->options.gate_percent);
    jfr_json_bool(json, "failed", comparison_fails_gate(result));
    if (comparison_fails_gate(result))
        put_json_change(json, "cause", result, &result->worst);
    jfr_json_end_object(json);
}

void comparison_put_json(jfr_buffer *out, const comparison *result)
{
    jfr_json json = {.out = out, .indented = true};
    jfr_json_begin_object(&json, NULL);
    jfr_json_signed(&json, "version", JSON_VERSION);
    jfr_json_text(&json, "kind", kind_name(result->options.kind));
    jfr_json_text(&json, "unit", unit_name(result->unit));
    jfr_json_text(&json, "per", result->options.per);
    for (run_side side = 0; side < SIDE_COUNT; side++) {
        jfr_json_begin_object(&json, side == SIDE_BASE ? "base" : "new");
        jfr_json_unsigned(&json, "runs", result->run_counts[side]);
        jfr_json_signed(&json, "samples", round_clamped(result->samples[side]));
        jfr_json_end_object(&json);
    }
    jfr_json_bool(&json, "samplingErrorOnly", !knows_spread(result));
    jfr_json_text(&json, "caveat", caveat_of(result));
    jfr_json_bool(&json, "equalSpeed", result->evens_speed);
    jfr_json_unsigned(&json, "tested", result->tested);
    put_json_change(&json, "total", result, &result->total);
    jfr_json_begin_array(&json, "changes");
    JFR_VEC_FOR_EACH (change, &result->changes)
        put_json_change(&json, NULL, result, change);
    jfr_json_end_array(&json);
    put_json_gate(&json, result);
    jfr_json_end_object(&json);
    jfr_buffer_put_u8(out, '\n');
}
