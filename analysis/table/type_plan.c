#include "analysis/table/type_plan.h"

static run_kind kind_of_run(const jfr_field *field)
{
    if (!field)
        return RUN_FIXED;
    if (jfr_field_is_array(field))
        return RUN_INLINE;
    if (jfr_field_is_constant(field))
        return RUN_CONSTANT;
    return is_integer_kind(jfr_type_kind(jfr_field_type(field))) ? RUN_INTEGER : RUN_INLINE;
}

/* The reader gives the first fields that are integers or constants, whichever columns are bound. */
static size_t row_fields(const jfr_type *type, const jfr_field *fields[JFR_ROW_COLUMNS])
{
    size_t count = 0;
    for (size_t at = 0; at < jfr_type_field_count(type) && count < JFR_ROW_COLUMNS; at++) {
        if (kind_of_run(jfr_type_field(type, at)) != RUN_INLINE)
            fields[count++] = jfr_type_field(type, at);
    }
    return count;
}

size_t type_plan_fields(const type_plan *plan, const jfr_type *type,
                        const jfr_field *fields[JFR_ROW_COLUMNS])
{
    size_t kept = 0;
    for (size_t at = 0, count = row_fields(type, fields); at < count; at++) {
        if (plan->fetched_fields >> at & 1)
            fields[kept++] = fields[at];
    }
    return kept;
}

/* The last field is always read, so that the same events are found to be cut short. */
uint8_t row_fields_of_columns(const jfr_type *type, const column_set *columns)
{
    const jfr_field *fields[JFR_ROW_COLUMNS];
    size_t count = row_fields(type, fields);
    unsigned wanted = 1u << count >> 1;
    JFR_VEC_FOR_EACH (column, &columns->list) {
        field_path path = column_find(column, type);
        for (size_t at = 0; path.count > 0 && at < count; at++)
            wanted |= (unsigned)(fields[at] == path.steps[0]) << at;
    }
    return (uint8_t)wanted;
}

static void add_to_runs(type_plan *plan, const jfr_type *type, size_t index)
{
    const field_path *path = &plan->columns[index].path;
    column_run run = {.field = path->count ? path->steps[0] : NULL, .slot = JFR_NOT_FOUND};
    const jfr_field *fields[JFR_ROW_COLUMNS];
    for (size_t at = type_plan_fields(plan, type, fields); at-- > 0;)
        run.slot = fields[at] == run.field ? at : run.slot;
    run.kind = kind_of_run(run.field);
    if (run.kind == RUN_INTEGER &&
        (run.slot == JFR_NOT_FOUND || plan->columns[index].form != FORM_VALUE))
        run.kind = RUN_INLINE;
    run.first = index;
    const column_run *last = plan->run_count ? &plan->runs[plan->run_count - 1] : NULL;
    if (!last || run.kind == RUN_INTEGER || run.kind != last->kind || run.field != last->field)
        plan->runs[plan->run_count++] = run;
    plan->runs[plan->run_count - 1].count++;
}

bool type_plan_bind(type_plan *plan, const jfr_type *type, const column_set *columns,
                    record_batch *rows)
{
    size_t count = columns->list.count;
    plan->columns = calloc(count + 1, sizeof *plan->columns);
    plan->runs = calloc(count + 1, sizeof *plan->runs);
    plan->cells = calloc(2 * count + 1, sizeof *plan->cells);
    if (!plan->columns || !plan->runs || !plan->cells)
        return false;
    plan->rows = rows;
    plan->group_key = plan->cells + count;
    JFR_VEC_FOR_EACH (wanted, &columns->list)
        plan->is_grouped |= wanted->form == FORM_COUNT;
    for (size_t at = 0; at < count; at++) {
        const table_column *wanted = &columns->list.items[at];
        planned_column *planned = &plan->columns[at];
        batch_column *target = &rows->columns[at];
        planned->form = wanted->form;
        planned->is_summed = wanted->is_summed;
        planned->path = column_find(wanted, type);
        const jfr_field *last =
            planned->path.count ? planned->path.steps[planned->path.count - 1] : NULL;
        if (last)
            planned->integers = integer_rule_of(last);
        set_column_type(target, wanted->form, last);
        add_to_runs(plan, type, at);
        if (target->type == COLUMN_TEXT &&
            (plan->is_grouped || plan->runs[plan->run_count - 1].kind != RUN_INLINE))
            target->type = COLUMN_DICTIONARY;
        if (wanted->is_summed && target->type == COLUMN_FLOAT)
            target->type = COLUMN_DOUBLE;
    }
    plan->fills_by_column = !plan->is_grouped && !plan->checks_range;
    for (const column_run *run = plan->runs; run < plan->runs + plan->run_count; run++)
        plan->fills_by_column &=
            run->kind == RUN_FIXED || (run->kind != RUN_INLINE && run->slot != JFR_NOT_FOUND);
    return true;
}

void type_plan_unbind(type_plan *plan)
{
    for (size_t at = 0; at < plan->run_count; at++) {
        jfr_idmap_free(&plan->runs[at].known_ids);
        jfr_vec_free(&plan->runs[at].known_cells);
    }
    for (size_t at = 0; plan->rows && at < plan->rows->column_count; at++)
        jfr_idmap_free(&plan->columns[at].indexes_by_hash);
    free(plan->columns);
    free(plan->runs);
    free(plan->cells);
    jfr_interner_free(&plan->groups);
    *plan = (type_plan){.checks_range = plan->checks_range, .fetched_fields = plan->fetched_fields};
}
