#include "analysis/table/stack_table.h"

static const char *const headers[] = {"stackId", "depth", "truncated", "stackTrace"};

void stack_table_init(stack_table *table, const cell_style *style, jfr_output *output)
{
    *table = (stack_table){.style = *style, .output = output, .seeds = {jfr_hash_seed()}};
    table->seeds[1] = jfr_hash_u64(table->seeds[0], jfr_hash_seed() + 1);
    column_set columns = {0};
    for (size_t at = 0; at < JFR_COUNT_OF(headers); at++)
        columns_add(&columns, (table_column){.path = "", .header = headers[at]});
    put_header_row(style, &columns, &table->rows);
    table->rows.failed |= columns.failed;
    columns_free(&columns);
}

static void put_stack_row(stack_table *table, uint32_t id, size_t depth, bool truncated)
{
    jfr_buffer *out = &table->rows;
    put_cell_lead(&table->style, headers[0], true, out);
    jfr_buffer_put_unsigned(out, id);
    put_cell_lead(&table->style, headers[1], false, out);
    jfr_buffer_put_unsigned(out, depth);
    put_cell_lead(&table->style, headers[2], false, out);
    jfr_buffer_put_text(out, truncated ? "true" : "false");
    put_cell_lead(&table->style, headers[3], false, out);
    put_text_cell(&table->style, jfr_buffer_string(&table->text), out);
    jfr_buffer_put_text(out, row_end(&table->style));
}

/* Stacks are told apart by 128 bits of hash, so that their text need not be kept. */
bool stack_table_add(stack_table *table, const stack_array *stacks, printer *limits)
{
    for (size_t index = table->ids.count; index < stack_array_count(stacks); index++) {
        table->text.size = 0;
        printer_begin_event(limits, &table->text);
        put_stack_text(&table->text, stacks, index, limits->event_end);
        table->rows.failed |= table->text.failed;
        if (!printer_end_event(limits, &table->text))
            break;
        jfr_string text = jfr_buffer_string(&table->text);
        bool truncated = stacks->truncated.items[index];
        uint64_t digest[] = {jfr_hash_bytes(text.data, text.size, table->seeds[0]),
                             jfr_hash_bytes(text.data, text.size, table->seeds[1]) ^ truncated};
        uint32_t known = jfr_interner_count(&table->digests);
        uint32_t number = jfr_intern(&table->digests, digest, sizeof digest);
        if (number == known)
            put_stack_row(table, number + 1,
                          (size_t)(stacks->offsets.items[index + 1] - stacks->offsets.items[index]),
                          truncated);
        table->rows.failed |= number == JFR_ABSENT || !jfr_vec_push(&table->ids, number + 1);
        if (!jfr_output_drain_if_full(table->output, &table->rows))
            return false;
    }
    return jfr_output_drain_if_full(table->output, &table->rows);
}

void stack_table_free(stack_table *table)
{
    jfr_buffer_free(&table->rows);
    jfr_buffer_free(&table->text);
    jfr_interner_free(&table->digests);
    jfr_vec_free(&table->ids);
}
