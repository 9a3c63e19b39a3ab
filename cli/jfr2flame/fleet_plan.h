/* The files of a conversion into a directory, each with an output name of its own. */
#ifndef JFRKIT_CLI_FLEET_PLAN_H
#define JFRKIT_CLI_FLEET_PLAN_H

#include "base/arena.h"
#include "cli/jfr2flame/arguments.h"

typedef struct {
    char *input;
    const char *output;
    uint64_t size_bytes;
} fleet_file;

typedef struct {
    JFR_VEC(fleet_file) files;
    jfr_arena names;
} fleet_plan;

/* Free the plan either way. */
jfr_status fleet_plan_make(fleet_plan *plan, const destination *to, const char *extension,
                           jfr_error *err);
void fleet_plan_free(fleet_plan *plan);

#endif
