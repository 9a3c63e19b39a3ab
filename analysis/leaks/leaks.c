/* The steps of an analysis, in order. */
#include "analysis/leaks/analysis.h"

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

jfr_status leak_analysis_run(leak_analysis **out, jfr_dataset *dataset, const leak_options *options,
                             jfr_error *err)
{
    leak_analysis *analysis = *out = leak_analysis_new(options);
    if (!analysis)
        return jfr_fail_nomem(err);
    JFR_TRY(jfr_dataset_scan(dataset, leak_analysis_visitor(analysis), 1, err));
    return leak_analysis_finish(analysis, dataset, err);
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
