/* Hands batches to Arrow. Their buffers are lent as they are, except where a stream has promised
 * another type than the batch has. */
#ifndef JFRKIT_ANALYSIS_ARROW_EXPORT_H
#define JFRKIT_ANALYSIS_ARROW_EXPORT_H

#include "analysis/arrow/abi.h"
#include "analysis/table/batch.h"
#include "analysis/table/columns.h"

/* A stream has one schema, while a field's type may differ between recordings. */
typedef struct {
    const char *name;
    column_type type; /* Never COLUMN_STACK: a stack is a dictionary's text. */
    int64_t unit_ns;
} arrow_field;

typedef struct {
    column_set columns;
    arrow_field *fields; /* One for each column. */
} arrow_layout;

/* names is as for columns_add_named(), or NULL. Free the layout either way. */
jfr_status arrow_layout_init(arrow_layout *layout, const jfr_type *type, const char *names,
                             jfr_error *err);
void arrow_layout_free(arrow_layout *layout);

/* These two give false when memory runs out. */
bool arrow_export_schema(arrow_schema *out, const arrow_layout *layout);

/* Takes over the set, which holds one batch. A column that cannot have its field's type becomes
 * null, and *misfit its name. */
bool arrow_export_batch(arrow_array *out, const arrow_layout *layout, batch_set batches,
                        const char **misfit);

#endif
