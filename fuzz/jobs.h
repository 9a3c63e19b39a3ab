/* All that the programs do with a recording, each as one call: every format, report and shrink. */
#ifndef JFRKIT_FUZZ_JOBS_H
#define JFRKIT_FUZZ_JOBS_H

#include "analysis/compare/compare.h"
#include "base/output.h"

#include <jfrkit/shrink.h>

typedef jfr_status job_function(jfr_dataset *dataset, const void *options, jfr_output *output,
                                jfr_error *err);

/* A copy of one may be given other options. */
typedef struct {
    const char *name;
    job_function *run; /* NULL for a conversion, whose options are a jfr_convert_opts. */
    const void *options;
    const char *from, *to;
    const jfr_shrink_opts *shrink;  /* In place of the others. */
    const compare_options *compare; /* Compares the input with itself, by a conversion's options. */
    bool runs_sql;                  /* It takes a hundred times as long on a small input. */
} job;

size_t job_count(void);
const job *job_at(size_t number);        /* Any number: they repeat. */
const job *conversion_at(size_t number); /* The same, of the jobs that take text too. */
/* As job_at(), but those that run SQL take only one in 32 of their turns. */
const job *job_in_turn(size_t turn);
const job *job_named(const char *name);

typedef struct {
    jfr_status status;
    bool damaged; /* A program would say what was lost, and end with status 3. */
    jfr_error err;
} job_outcome;

/* On one thread, so that it allocates in the same order every time. */
job_outcome job_run(const job *task, const void *data, size_t size, const char *output_path);

static inline bool job_seems_whole(const job_outcome *outcome)
{
    return outcome->status == JFR_OK && !outcome->damaged;
}

#endif
