/* Turning a caller's values into a type's encoding, and finding the references in an encoding. */
#ifndef JFRKIT_WRITER_VALUES_H
#define JFRKIT_WRITER_VALUES_H

#include "writer/catalog.h"

typedef struct {
    catalog_type *type;
    uint64_t id;
} value_reference;

typedef JFR_VEC(value_reference) value_references;

/* Each encoding replaces the last. Zeroed means empty. */
typedef struct {
    jfr_buffer bytes;
    value_references references;
    catalog_type *named_type; /* By the id of a jdk.ActiveSetting. */
} value_encoding;

/* Gives JFR_INVALID or JFR_NOMEM. */
jfr_status jfr_values_encode(value_encoding *out, const jfr_catalog *catalog,
                             const catalog_type *type, const jfr_arg *args, size_t count,
                             jfr_error *err);

/* Appends the references in bytes that jfr_values_encode() made. False when memory runs out. */
bool jfr_values_trace(const catalog_type *type, const uint8_t *bytes, value_references *out);

/* A tagged string in standard UTF-8. It has that tag even when empty, as jfrconv demands. */
void jfr_put_utf8_value(jfr_buffer *out, jfr_string text);

#endif
