/* What OTLP servers accept with their default settings. */
#ifndef JFRKIT_CONVERT_FORMATS_OTLP_SERVERS_H
#define JFRKIT_CONVERT_FORMATS_OTLP_SERVERS_H

#include "base/error.h"

/* 0 means no limit. */
typedef struct {
    const char *name;
    uint64_t max_body_bytes; /* Before compression. */
    size_t max_samples;      /* In one profile. */
    size_t max_series;       /* Each set of attributes makes one, for each type of profile. */
    int64_t max_age_ns;      /* Of a profile's start. */
    bool takes_timestamps;
    bool reads_ids_as_base64; /* In JSON, where the protocol says hex. */
} otlp_server;

/* A NULL name gives the OpenTelemetry Collector. JFR_INVALID lists the names. */
jfr_status otlp_server_of_name(const otlp_server **out, const char *name, jfr_error *err);

#endif
