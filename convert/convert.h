/* The pipeline: load the inputs into one model, transform it, and write it in a format. */
#ifndef JFRKIT_CONVERT_CONVERT_H
#define JFRKIT_CONVERT_CONVERT_H

#include "convert/conversion.h"

/* Where the files of a conversion come from, so that a program can apply its own checks. */
typedef struct {
    /* Opens one more. The one before it, if any, has been written to its end. */
    jfr_status (*open)(void *context, const char *path, jfr_output_opts opts, bool is_binary,
                       jfr_output **out, jfr_error *err);
    /* Called once, last. Commits them all if status is JFR_OK, and otherwise none. */
    jfr_status (*close)(void *context, jfr_status status, jfr_error *err);
    void *context;
} output_handler;

/* The steps before writing, into a new loaded->model. JFR_INVALID if an input is the output. */
jfr_status load_profile(const conversion *c, const char *output, loaded_profile *loaded,
                        jfr_error *err);
void loaded_profile_free(loaded_profile *loaded);

/* As jfr_convert(). */
jfr_status convert_with(conversion *c, const char *output, const output_handler *handler,
                        jfr_error *err);

#endif
