/* Events of one type as columns. Every buffer has the layout that Apache Arrow gives its type, so a
 * batch can be handed to Arrow's C data interface without a copy. */
#ifndef JFRKIT_ANALYSIS_TABLE_BATCH_H
#define JFRKIT_ANALYSIS_TABLE_BATCH_H

#include "base/text.h"
#include "base/vec.h"

#include <jfrkit/reader.h>

/* Arrow's utf8: text n lies between offsets n and n + 1. Zeroed means empty. */
typedef struct {
    JFR_VEC(int32_t) offsets;
    jfr_buffer bytes;
} text_array;

static inline size_t text_array_count(const text_array *texts)
{
    return texts->offsets.count ? texts->offsets.count - 1 : 0;
}

static inline jfr_string text_array_at(const text_array *texts, size_t index)
{
    const int32_t *offsets = texts->offsets.items + index;
    return (jfr_string){jfr_buffer_string(&texts->bytes).data + offsets[0],
                        (size_t)(offsets[1] - offsets[0])};
}

/* False when memory runs out, or the offsets do. */
bool text_array_add(text_array *texts, jfr_string text);
void text_array_clear(text_array *texts);
void text_array_free(text_array *texts);

/* Each stack is a list of frames, leaf first: those between offsets n and n + 1. Zeroed means
 * empty. */
typedef struct {
    JFR_VEC(int32_t) offsets;
    JFR_VEC(uint8_t) truncated;
    JFR_VEC(int32_t) methods; /* Indexes into method_names. */
    JFR_VEC(int32_t) lines;   /* 0 if unknown. */
    JFR_VEC(uint8_t) types;   /* frame_types. */
    text_array method_names;
    text_array parameters;        /* By method: (String, int). Empty for native code. */
    JFR_VEC(int32_t) class_sizes; /* How much of each name is its class. 0 for native code. */
} stack_array;

static inline size_t stack_array_count(const stack_array *stacks)
{
    return stacks->truncated.count;
}

/* Root first, as in collapsed stacks: a.B.main:3;a.B.run:9. It stops once `out` is past max_size.
 */
void put_stack_text(jfr_buffer *out, const stack_array *stacks, size_t index, size_t max_size);

/* Completes a frame of such a text, whose name `out` holds from `start` on. */
void end_stack_frame(jfr_buffer *out, size_t start, int32_t line, bool is_last);

size_t stack_array_bytes(const stack_array *stacks);
void stack_array_free(stack_array *stacks);

/* With each one's format in Arrow. */
typedef enum {
    COLUMN_NULL,       /* n: the event type lacks the field. */
    COLUMN_BOOLEAN,    /* b */
    COLUMN_INT64,      /* l */
    COLUMN_UINT64,     /* L */
    COLUMN_TIMESTAMP,  /* tsn:UTC, or tsu, tsm or tss by unit_ns. */
    COLUMN_DURATION,   /* tDn */
    COLUMN_FLOAT,      /* f */
    COLUMN_DOUBLE,     /* g */
    COLUMN_TEXT,       /* u, in `texts`. */
    COLUMN_DICTIONARY, /* i: indexes into `texts`, which are distinct. */
    COLUMN_STACK,      /* i: indexes into the batch_set's stacks. */
} column_type;

typedef struct {
    column_type type;
    bool is_json; /* Its texts stand for arrays or structures. */
    int64_t unit_ns;
    uint8_t *validity; /* A bit for each row, set unless it is null. */
    void *values;
    text_array texts;
} batch_column;

/* A value apart from its column: a number's bits, or an index. */
typedef struct {
    int64_t bits;
    int64_t is_valid; /* As wide as `bits`, so that cells can be hashed as bytes. */
} batch_cell;

typedef struct {
    uint32_t tag; /* The caller's. */
    size_t row_count, row_capacity, column_count;
    batch_column columns[];
} record_batch;

/* The batches of one chunk, or of a part of it. Zeroed means empty. */
typedef struct {
    JFR_VEC(record_batch *) list;
    stack_array stacks;
} batch_set;

static inline bool bit_at(const uint8_t *bits, size_t index)
{
    return bits[index / 8] >> index % 8 & 1;
}

static inline bool column_is_null(const batch_column *column, size_t row)
{
    return !bit_at(column->validity, row);
}

static inline int64_t column_int64(const batch_column *column, size_t row)
{
    return ((const int64_t *)column->values)[row];
}

static inline size_t column_index(const batch_column *column, size_t row)
{
    return (size_t)((const int32_t *)column->values)[row];
}

static inline double column_double(const batch_column *column, size_t row)
{
    return column->type == COLUMN_FLOAT ? ((const float *)column->values)[row]
                                        : ((const double *)column->values)[row];
}

static inline jfr_string column_text(const batch_column *column, size_t row)
{
    return text_array_at(&column->texts,
                         column->type == COLUMN_TEXT ? row : column_index(column, row));
}

/* All columns are COLUMN_NULL. NULL when memory runs out. */
record_batch *record_batch_new(size_t column_count);
void record_batch_free(record_batch *rows);

/* One cell for each column. A COLUMN_TEXT has already got its text. False when memory runs out. */
bool batch_add_row(record_batch *rows, const batch_cell *cells);

/* Adds rows with no nulls, whose values the caller then sets column by column. There must be no
 * COLUMN_TEXT. False when memory runs out. */
bool batch_add_unset_rows(record_batch *rows, size_t count);

static inline void column_set_null(batch_column *column, size_t row)
{
    column->validity[row / 8] &= (uint8_t) ~(1u << row % 8);
}

/* Sets the last rows that were added: first_row + n gets cells[indexes[n]]. */
void column_set_cells(batch_column *column, size_t first_row, const batch_cell *cells,
                      const uint32_t *indexes, size_t count);

/* The dictionaries stay. */
void batch_clear_rows(record_batch *rows);

/* What the rows take, and what the dictionaries take. */
size_t batch_set_row_bytes(const batch_set *batches);
size_t batch_set_dictionary_bytes(const batch_set *batches);

void batch_set_free(batch_set *batches);

#endif
