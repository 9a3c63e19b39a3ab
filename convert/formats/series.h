/* Which of a model's series an output holds, and what their values are called. */
#ifndef JFRKIT_CONVERT_SERIES_H
#define JFRKIT_CONVERT_SERIES_H

#include "profile/profile.h"

/* The preferred kind if it has samples or none has, or else the first that has. */
profile_kind first_kind_with_samples(const profile *model, profile_kind preferred);

bool has_samples(const profile *model);

/* For formats that repeat a stack in each of its samples: JFR_LIMIT if a few deep stacks, shared by
 * many, would make the output out of all proportion to the input. */
jfr_status check_repeated_frames(const profile *model, profile_kind kind, jfr_error *err);

/* A type of value, as pprof and OTLP name it. */
typedef struct {
    const char *type, *unit;
} measure;

/* Text has only one value per stack, so either of the first two may have no type. */
typedef struct {
    measure count, total;
    measure period_measure;
    int64_t period; /* Positive. */
} series_measures;

series_measures measures_of(const profile *model, profile_kind kind);

#endif
