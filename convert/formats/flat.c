/* Methods by self and total, as a table for a terminal. */
#include "convert/formats/ranking.h"

enum {
    DEFAULT_ROWS = 30
};

typedef struct {
    amount self, total;
    amount inferred;    /* The part of the total where the method is only among inferred frames. */
    size_t last_sample; /* One more than its index, so that a recursion counts once. */
    jfr_string name;
    uint32_t number;
} flat_row;

typedef JFR_VEC(flat_row) flat_table; /* By the name's number, until it is ranked. */

typedef struct {
    ranking ranking;
    flat_table methods, classes, threads;
    flat_row spare; /* A dummy for when memory runs out. */
    bool has_inferred;
} flat_profile;

static flat_row *row_of(flat_profile *flat, flat_table *table, uint32_t name)
{
    while (table->count <= name && !flat->ranking.failed) {
        flat_row empty = {.number = (uint32_t)table->count};
        flat->ranking.failed |= !jfr_vec_push(table, empty);
    }
    return name < table->count ? &table->items[name] : &flat->spare;
}

static void add_sample(flat_profile *flat, size_t index)
{
    ranking *r = &flat->ranking;
    const profile_sample *sample = &r->series->samples.items[index];
    const sample_key *key = &sample->key;
    profile_stack stack = profile_stack_at(r->model, key->stack, &r->frames);
    flat->has_inferred |= stack.inferred_depth > 0;
    for (uint32_t at = stack.depth; at-- > 0;) {
        flat_row *row = row_of(flat, &flat->methods, ranking_frame_name(r, stack.frames[at]));
        if (row->last_sample == index + 1)
            continue;
        row->last_sample = index + 1;
        ranking_add(r, &row->total, sample);
        if (at + 1 == stack.depth)
            ranking_add(r, &row->self, sample);
        if (at < stack.inferred_depth)
            ranking_add(r, &row->inferred, sample);
    }
    if (key->object_class != NO_FRAME)
        ranking_add(r,
                    &row_of(flat, &flat->classes, ranking_frame_name(r, key->object_class))->total,
                    sample);
    if (r->options->threads && key->thread)
        ranking_add(r, &row_of(flat, &flat->threads, ranking_thread_name(r, key->thread))->total,
                    sample);
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const ranking *r = context;
    const flat_row *a = left, *b = right;
    double by_self = ranking_weight(r, b->self) - ranking_weight(r, a->self);
    double by_total = ranking_weight(r, b->total) - ranking_weight(r, a->total);
    bool is_total_first = format_asked(r->options, JFR_CONVERT_REVERSE);
    double order = by_self == 0 || (is_total_first && by_total != 0) ? by_total : by_self;
    return order != 0 ? (order > 0) - (order < 0) : jfr_string_compare(a->name, b->name);
}

static void rank_rows(ranking *r, flat_table *table)
{
    size_t kept = 0;
    JFR_VEC_FOR_EACH (row, table) {
        row->name = jfr_interner_key(&r->names, row->number);
        if (ranking_is_wide(r, row->total))
            table->items[kept++] = *row;
    }
    table->count = kept;
    if (kept > 1)
        qsort_r(table->items, kept, sizeof *table->items, compare_rows, r);
}

static double both_sides(amount of)
{
    return (double)of.base + (double)of.value;
}

static void put_table(flat_profile *flat, flat_table *table, const char *subject)
{
    ranking *r = &flat->ranking;
    bool has_self = table == &flat->methods, shows_inferred = has_self && flat->has_inferred;
    if (!r->failed)
        rank_rows(r, table);
    if (r->failed || table->count == 0)
        return;
    jfr_buffer_put_u8(&r->out, '\n');
    if (has_self)
        ranking_put_headings(r, "Self");
    ranking_put_headings(r, "Total");
    jfr_buffer_printf(&r->out, "%s %s\n", shows_inferred ? "Inferred " : "", subject);
    size_t shown = JFR_MIN(table->count, r->limit);
    for (const flat_row *row = table->items; row < table->items + shown; row++) {
        if (has_self)
            ranking_put_amount(r, row->self);
        ranking_put_amount(r, row->total);
        if (shows_inferred && both_sides(row->inferred) > 0 && both_sides(row->total) > 0)
            jfr_buffer_printf(&r->out, "%7.1f%% ",
                              100 * both_sides(row->inferred) / both_sides(row->total));
        else if (shows_inferred)
            jfr_buffer_printf(&r->out, "%8s ", "-");
        jfr_buffer_put_u8(&r->out, ' ');
        ranking_put_name(r, row->number);
        jfr_buffer_put_u8(&r->out, '\n');
    }
    ranking_put_rest(r, table->count - shown);
}

static jfr_status write_flat(profile *model, const format_options *options, jfr_output *output,
                             jfr_error *err)
{
    flat_profile flat = {0};
    ranking *r = &flat.ranking;
    ranking_begin(r, model, options, FLAT_HEADING, DEFAULT_ROWS);
    for (size_t index = 0; index < r->series->samples.count && !r->failed; index++)
        add_sample(&flat, index);
    put_table(&flat, &flat.methods, "Method");
    put_table(&flat, &flat.classes, r->kind == KIND_WAIT ? "Cause" : "Class");
    put_table(&flat, &flat.threads, "Thread");
    jfr_vec_free(&flat.methods);
    jfr_vec_free(&flat.classes);
    jfr_vec_free(&flat.threads);
    return ranking_finish(r, output, err);
}

const output_format format_flat = {"flat",
                                   {".flat"},
                                   FORMAT_ONE_KIND | FORMAT_DIFF | FORMAT_GRAPH | FORMAT_TERMINAL,
                                   .write = write_flat};
