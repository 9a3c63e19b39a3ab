/* The tables of one OTLP body, made from a part of the model. */
#ifndef JFRKIT_CONVERT_OTLP_BODY_H
#define JFRKIT_CONVERT_OTLP_BODY_H

#include "convert/formats/format.h"
#include "convert/formats/location_table.h"
#include "convert/formats/otlp_servers.h"
#include "convert/formats/proto_stream.h"
#include "convert/formats/series.h"
#include "convert/formats/timed_event_groups.h"
#include "profile/labels.h"

/* A body's share of the model's items, which are numbered through all kinds. A kind's items are
 * its timed events if timestamps are wanted and it has any, or else its samples. */
typedef struct {
    size_t first, end;
} item_range;

size_t otlp_item_count(const profile *model, bool timestamps);

/* What makes an OTLP sample distinct. The last five are indexes into the body's tables. */
typedef struct {
    uint32_t process, kind;
    uint32_t stack, link, thread_name, thread_id, labels;
} otlp_identity;

typedef struct {
    otlp_identity identity;
    int64_t count, total;
    size_t group; /* Among its kind's timed events, if there are any. */
} otlp_sample;

typedef struct {
    uint32_t key;  /* A string. */
    uint32_t text; /* In attribute_texts, or 0 if the value is the number. */
    int64_t number;
} otlp_attribute;

/* What all bodies of one output have in common. */
typedef struct {
    const otlp_server *server;
    series_measures measures[KIND_COUNT];
    bool drops_labels;
    int64_t earliest_start_ns; /* If not 0, a profile that began earlier is moved to this time. */
} otlp_shape;

typedef struct {
    const profile *model;
    const format_options *options;
    const otlp_shape *shape;
    location_table table; /* Its `failed` is the whole body's. */
    jfr_interner stacks;  /* Each is a packed Stack message. */
    jfr_interner links, attributes, attribute_texts;
    jfr_interner labels;                         /* Each is a list of attributes. */
    timed_event_groups timed_events[KIND_COUNT]; /* Empty for a kind that has only totals. */
    uint32_t origin_attributes[ORIGIN_COUNT];
    JFR_VEC(otlp_sample) samples; /* By process, then kind. */
} otlp_body;

void otlp_body_init(otlp_body *body, const profile *model, const format_options *options,
                    const otlp_shape *shape);

/* Takes these in place of the samples that it has. The dictionary keeps its entries. False when
 * memory runs out. */
bool otlp_body_set_samples(otlp_body *body, profile *model, item_range range);
void otlp_body_free(otlp_body *body);

/* The most samples that one of its profiles has. */
size_t otlp_body_largest_profile(const otlp_body *body);

/* How many series a server makes of it. SIZE_MAX when memory runs out. */
size_t otlp_body_series_count(const otlp_body *body);

/* Each makes the same calls every time. The dictionary comes last, since the names of the types of
 * values join its strings with the profiles. A body with no samples gets one empty profile. */
void otlp_put_profiles(otlp_body *body, proto_stream *stream);
void otlp_put_dictionary(otlp_body *body, proto_stream *stream);

/* The "resource" field for one process. */
void otlp_put_resource(otlp_body *body, uint32_t process, proto_stream *stream);

#endif
