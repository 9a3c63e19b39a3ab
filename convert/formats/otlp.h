/* OTLP Profiles: bodies for OTLP/HTTP, in binary or JSON. */
#ifndef JFRKIT_CONVERT_OTLP_H
#define JFRKIT_CONVERT_OTLP_H

#include "convert/formats/format.h"

enum {
    OTLP_BODY_LIMIT = 64 << 20 /* What the protocol recommends, before compression. */
};

/* Zero means default. */
typedef struct {
    bool json;
    uint64_t body_limit;
    /* If set, a profile above the limit is split. This ends one body, and gives the output for the
     * next. */
    jfr_status (*next_body)(void *context, jfr_output **output, jfr_error *err);
    void *context;
} otlp_options;

/* Writes every kind that has samples. With format->timestamps it reorders the model's timed events.
 * The last output is left for the caller to commit. */
jfr_status write_otlp(profile *model, const format_options *format, const otlp_options *options,
                      jfr_output *output, jfr_error *err);

#endif
