/* What the rest of the reader needs of values. */
#ifndef JFRKIT_READER_VALUE_H
#define JFRKIT_READER_VALUE_H

#include "reader/schema.h"

/* Cuts a stored number to its declared type. */
static inline int64_t jfr_narrow(uint64_t stored, jfr_kind kind, bool is_unsigned)
{
    switch (kind) {
    case JFR_KIND_BOOLEAN:
        return stored != 0;
    case JFR_KIND_BYTE:
        return is_unsigned ? (uint8_t)stored : (int64_t)((stored & 0xff) ^ 0x80) - 0x80;
    case JFR_KIND_CHAR:
        return (uint16_t)stored;
    case JFR_KIND_SHORT:
        return is_unsigned ? (int64_t)(uint16_t)stored : (int16_t)stored;
    case JFR_KIND_INT:
        return is_unsigned ? (int64_t)(uint32_t)stored : (int32_t)stored;
    default:
        return (int64_t)stored;
    }
}

#endif
