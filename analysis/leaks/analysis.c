#include "analysis/leaks/analysis.h"

#include "dataset/event_filter.h"

enum {
    MAX_NAME_BYTES = 1024
};

uint32_t leaks_intern(leak_analysis *analysis, jfr_interner *table, const void *key, size_t size)
{
    uint32_t index = jfr_intern(table, size ? key : "", size);
    analysis->failed |= index == JFR_ABSENT || analysis->text.failed;
    return index == JFR_ABSENT ? 0 : index;
}

uint32_t leaks_add_string(leak_analysis *analysis, jfr_string text)
{
    text = jfr_string_cut(text, MAX_NAME_BYTES);
    return leaks_intern(analysis, &analysis->strings, text.data, text.size);
}

code_origin origin_of(const leak_analysis *analysis, jfr_string class_name)
{
    static const char core[] =
        "java.*,javax.*,jdk.internal.*,sun.*,kotlin.*,scala.*,clojure.lang.*";
    static const char platform[] = "jdk.*,com.sun.*,kotlinx.*,groovy.*,org.codehaus.groovy.*";
    const char *application = analysis->options.application;
    if (application && filter_matches_name(application, class_name))
        return ORIGIN_APPLICATION;
    if (class_name.size == 0 || filter_matches_name(core, class_name))
        return ORIGIN_CORE;
    return application || filter_matches_name(platform, class_name) ? ORIGIN_LIBRARY
                                                                    : ORIGIN_APPLICATION;
}

const char *live_source_name(live_source source)
{
    return source == LIVE_DATADOG          ? "datadog.HeapLiveObject"
           : source == LIVE_ASYNC_PROFILER ? "profiler.LiveObject"
                                           : "jdk.OldObjectSample";
}

leak_analysis *leak_analysis_new(const leak_options *options)
{
    leak_analysis *analysis = calloc(1, sizeof *analysis);
    if (!analysis)
        return NULL;
    analysis->options = *options;
    leaks_intern(analysis, &analysis->strings, NULL, 0);
    leaks_intern(analysis, &analysis->stacks, NULL, 0);
    leaks_intern(analysis, &analysis->paths, NULL, 0);
    if (!analysis->failed)
        return analysis;
    leak_analysis_free(analysis);
    return NULL;
}

jfr_status leak_analysis_finish(leak_analysis *analysis, const jfr_dataset *dataset, jfr_error *err)
{
    choose_snapshots(analysis, &dataset->streams, dataset->from_ns, dataset->to_ns);
    if (!analysis->failed)
        rank_groups(analysis);
    if (!analysis->failed)
        add_advice(analysis, &dataset->streams);
    return analysis->failed ? jfr_fail_nomem(err) : JFR_OK;
}

void leak_analysis_free(leak_analysis *analysis)
{
    if (!analysis)
        return;
    jfr_interner_free(&analysis->strings);
    jfr_interner_free(&analysis->stacks);
    jfr_interner_free(&analysis->paths);
    jfr_vec_free(&analysis->samples);
    jfr_vec_free(&analysis->marks);
    jfr_vec_free(&analysis->settings);
    jfr_vec_free(&analysis->stretches);
    jfr_vec_free(&analysis->contents);
    jfr_idmap_free(&analysis->methods);
    jfr_idmap_free(&analysis->known_stacks);
    jfr_idmap_free(&analysis->known_steps);
    stack_frames_free(&analysis->stored_frames);
    jfr_vec_free(&analysis->frames);
    jfr_buffer_free(&analysis->text);
    jfr_vec_free(&analysis->processes);
    jfr_vec_free(&analysis->snapshots);
    jfr_vec_free(&analysis->groups);
    jfr_vec_free(&analysis->notes);
    free(analysis);
}
