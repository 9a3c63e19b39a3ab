#include "cli/jfr2flame/load_recordings.h"

#include "analysis/leaks/leaks.h"
#include "profile/transform/transform.h"

static jfr_status collect_with_leaks(profile *model, const scan_options *walk,
                                     collect_options collect, const settings *s,
                                     stream_table *streams, leak_analysis *leaks, jfr_error *err)
{
    unsigned asked = collect.kinds;
    bool is_asked = asked & KIND_BIT(KIND_RETAINED);
    collect.companion = leak_analysis_visitor(leaks);
    /* The collector knows live objects, and tells when there are none. */
    if (is_asked)
        collect.kinds = (asked & ~KIND_BIT(KIND_RETAINED)) | KIND_BIT(KIND_LIVE);
    JFR_TRY(profile_collect(model, walk, &collect, streams, err));
    JFR_TRY(leak_analysis_finish(leaks, streams, model->from_ns, model->to_ns, err));
    if (!leaks_add_retained(model, leaks, collect.style) && is_asked)
        leaks_say_notes(leaks, &walk->messages);
    if (s->output_format->writer == WRITER_HTML && !s->format.diff)
        leaks_add_findings(model, leaks);
    if (is_asked)
        keep_kinds(model, asked | KIND_BIT(KIND_TEXT));
    return model->failed ? jfr_fail_nomem(err) : JFR_OK;
}

static bool shows_leaks(const settings *s)
{
    unsigned kinds = s->collect.kinds;
    bool has_live = kinds == 0 || (kinds & KIND_BIT(KIND_LIVE));
    return (kinds & KIND_BIT(KIND_RETAINED)) ||
           (has_live && s->output_format->writer == WRITER_HTML);
}

jfr_status load_recordings(profile *model, const scan_options *walk, collect_options collect,
                           const settings *s, jfr_error *err)
{
    stream_table streams = {0};
    jfr_status status;
    if (shows_leaks(s)) {
        leak_analysis *leaks = leak_analysis_new(&(leak_options){.quick = true});
        status = leaks ? collect_with_leaks(model, walk, collect, s, &streams, leaks, err)
                       : jfr_fail_nomem(err);
        leak_analysis_free(leaks);
    } else {
        status = profile_collect(model, walk, &collect, &streams, err);
    }
    streams_free(&streams);
    return status;
}
