/* Reads the two sides of a comparison, each run as a conversion would read it. */
#ifndef JFRKIT_CONVERT_LOAD_RUNS_H
#define JFRKIT_CONVERT_LOAD_RUNS_H

#include "analysis/compare/compare.h"

#include <jfrkit/convert.h>

/* The two inputs are BASE and NEW, and each file of a directory is a run. `opts` chooses the kind
 * and the samples. Uses options->per, and sets options->kind. It fails if a side has no samples. */
jfr_status load_runs(run_set *set, compare_options *options, const jfr_dataset_opts *inputs,
                     const jfr_convert_opts *opts, jfr_error *err);

#endif
