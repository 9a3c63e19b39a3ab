#include "fuzz/profiles.h"

#include "convert/formats/otlp.h"
#include "fuzz/target.h"
#include "profile/transform/transform.h"

static jfr_status transform(profile *model, jfr_error *err)
{
    static const char *const include[] = {".*[a-z].*"}, *const exclude[] = {".*\\.park"};
    classify_stacks(model);
    JFR_TRY(filter_frames(model, &(frame_filter){{include, 1}, {exclude, 1}, true, true}, err));
    restyle_classes(model, (name_style){.dot = true, .norm = true});
    skip_frames(model, 1, false);
    coarsen_samples(model, 1.5);
    return model->failed ? jfr_fail_nomem(err) : JFR_OK;
}

jfr_status write_profile(profile *model, profile_way way, jfr_output *output, jfr_error *err)
{
    format_options format = {.jobs = 1};
    switch (way) {
    case AS_PAGE:
    case AS_HEATMAP:
        format.heatmap = model->bucket_ns != 0;
        return write_html(model, &format, output, err);
    case AS_TRANSFORMED:
        JFR_TRY(transform(model, err));
        format.reverse = format.threads = format.total = true;
        return write_collapsed(model, &format, output, err);
    case AS_PPROF:
        return write_pprof(model, &format, output, err);
    case AS_OTLP:
    case AS_OTLP_JSON:
        format.timestamps = way == AS_OTLP;
        return write_otlp(model, &format, &(otlp_options){.json = way != AS_OTLP}, output, err);
    default:
        return write_collapsed(model, &format, output, err);
    }
}

void use_up_profile(profile *model, jfr_status read_status, size_t number)
{
    if (read_status == JFR_OK) {
        jfr_output *output;
        jfr_error err;
        REQUIRE(jfr_output_open(&output, "/dev/null", (jfr_output_opts){0}, NULL) == JFR_OK);
        write_profile(model, (profile_way)(number % WAY_COUNT), output, &err);
        jfr_output_abandon(output);
    }
    profile_free(model);
}
