/* Random schemas and values, written with random flushes and rotations, come back from the reader
 * as they went in. Both sides spell each event out as text, constants and all. */
#include "writer/tests/support.h"

#include "base/idmap.h"
#include "base/text.h"
#include "base/vec.h"

enum {
    SEEDS = 150,
    VALUE_TYPES = 5,
    TYPES = VALUE_TYPES + 3,
    MAX_FIELDS = 5,
    EVENTS = 120,
};

static const char *const PRIMITIVES[] = {
    [JFR_KIND_BOOLEAN] = "boolean",
    [JFR_KIND_BYTE] = "byte",
    [JFR_KIND_CHAR] = "char",
    [JFR_KIND_SHORT] = "short",
    [JFR_KIND_INT] = "int",
    [JFR_KIND_LONG] = "long",
    [JFR_KIND_FLOAT] = "float",
    [JFR_KIND_DOUBLE] = "double",
    [JFR_KIND_STRING] = "java.lang.String",
};
static const char *const TYPE_NAMES[TYPES] = {"t.A", "t.B", "t.C", "t.D",
                                              "t.E", "t.F", "t.G", "t.H"};
static const char *const FIELD_NAMES[MAX_FIELDS] = {"a", "b", "c", "d", "e"};

typedef JFR_VEC(jfr_arg) arg_list;

typedef struct {
    uint64_t seed;
    jfr_writer *writer;
    jfr_type_spec specs[TYPES];
    jfr_field_spec fields[TYPES][MAX_FIELDS];
    jfr_kind kinds[TYPES][MAX_FIELDS];
    size_t targets[TYPES][MAX_FIELDS]; /* Of an object: an earlier type. */
    jfr_writer_type ids[TYPES];
    jfr_buffer text;
} generator;

static uint64_t below(generator *g, uint64_t limit)
{
    return test_random(&g->seed) % limit;
}

static void make_field(generator *g, size_t type, size_t at)
{
    jfr_kind kind = type > 0 && below(g, 2) ? JFR_KIND_OBJECT : 1 + below(g, JFR_KIND_STRING);
    size_t target = kind == JFR_KIND_OBJECT ? below(g, JFR_MIN(type, VALUE_TYPES)) : 0;
    g->kinds[type][at] = kind;
    g->targets[type][at] = target;
    g->fields[type][at] = (jfr_field_spec){
        .name = FIELD_NAMES[at],
        .type = kind == JFR_KIND_OBJECT ? TYPE_NAMES[target] : PRIMITIVES[kind],
        .flags = (kind >= JFR_KIND_STRING && below(g, 3) ? JFR_FIELD_CONSTANT : 0) |
                 (below(g, 5) ? 0 : JFR_FIELD_ARRAY)};
}

static void make_schema(generator *g)
{
    for (size_t type = 0; type < TYPES; type++) {
        size_t count = 1 + below(g, MAX_FIELDS);
        for (size_t at = 0; at < count; at++)
            make_field(g, type, at);
        g->specs[type] = (jfr_type_spec){
            .name = TYPE_NAMES[type], .fields = g->fields[type], .field_count = count};
        if (type >= VALUE_TYPES) {
            g->specs[type].flags = JFR_TYPE_EVENT;
            g->fields[type][0] = (jfr_field_spec)JFR_FIELD_START_TIME;
            g->kinds[type][0] = JFR_KIND_LONG;
        }
    }
    assert_ok(jfr_writer_declare(g->writer, g->specs, TYPES, g->ids, NULL));
}

/* Often 0 or -1, so that constants repeat; otherwise of any length. */
static int64_t make_integer(generator *g, jfr_kind kind)
{
    int64_t value = (int64_t)test_random(&g->seed) >> (below(g, 2) ? 63 : below(g, 64));
    const int64_t by_kind[] = {[JFR_KIND_BOOLEAN] = value & 1,    [JFR_KIND_BYTE] = (int8_t)value,
                               [JFR_KIND_CHAR] = (uint16_t)value, [JFR_KIND_SHORT] = (int16_t)value,
                               [JFR_KIND_INT] = (int32_t)value,   [JFR_KIND_LONG] = value};
    return by_kind[kind];
}

static jfr_arg make_primitive(generator *g, jfr_kind kind)
{
    static const char LONG_TEXT[] =
        "Long enough for a record whose size takes two bytes, and so on "
        "and so on and so on and so on and so on and so on and so on.";
    static const jfr_string STRINGS[] = {
        {NULL, 0}, {"", 0}, {"a\0b", 3}, {"\xc3\xa9\xf0\x9f\x98\x80", 6}, {LONG_TEXT, 120}};
    if (kind == JFR_KIND_STRING) {
        jfr_string string = STRINGS[below(g, JFR_COUNT_OF(STRINGS))];
        jfr_buffer_put_text(&g->text, string.data ? "'" : "null");
        jfr_buffer_put_string(&g->text, string);
        return jfr_arg_string(string.data, string.size);
    }
    if (kind == JFR_KIND_FLOAT || kind == JFR_KIND_DOUBLE) {
        double value = (double)make_integer(g, JFR_KIND_LONG) / 7;
        jfr_buffer_printf(&g->text, "%a", kind == JFR_KIND_FLOAT ? (float)value : value);
        return jfr_arg_double(value);
    }
    int64_t value = make_integer(g, kind);
    jfr_buffer_put_signed(&g->text, value);
    return jfr_arg_long(value);
}

static void make_object(generator *g, size_t type, arg_list *args);

static void make_element(generator *g, size_t type, size_t at, arg_list *args)
{
    const jfr_field_spec *field = &g->fields[type][at];
    bool is_constant = field->flags & JFR_FIELD_CONSTANT;
    arg_list own = {0}, *values = is_constant ? &own : args;
    bool is_null = is_constant && below(g, 6) == 0;
    if (is_null) {
        jfr_buffer_put_text(&g->text, "null");
    } else if (g->kinds[type][at] == JFR_KIND_OBJECT) {
        make_object(g, g->targets[type][at], values);
    } else {
        jfr_arg value = make_primitive(g, g->kinds[type][at]);
        assert_true(jfr_vec_push(values, value));
    }
    if (is_constant) {
        jfr_writer_type pool = jfr_writer_find_type(g->writer, field->type);
        uint64_t id = is_null ? 0 : jfr_writer_intern(g->writer, pool, own.items, own.count);
        assert_true(jfr_vec_push(args, jfr_arg_id(id)));
    }
    jfr_buffer_put_u8(&g->text, ',');
    jfr_vec_free(&own);
}

static void make_object(generator *g, size_t type, arg_list *args)
{
    jfr_buffer_put_u8(&g->text, '(');
    for (size_t at = 0; at < g->specs[type].field_count; at++) {
        if (!(g->fields[type][at].flags & JFR_FIELD_ARRAY)) {
            make_element(g, type, at, args);
            continue;
        }
        size_t count = below(g, 4);
        assert_true(jfr_vec_push(args, jfr_arg_count(count)));
        jfr_buffer_put_u8(&g->text, '(');
        while (count-- > 0)
            make_element(g, type, at, args);
        jfr_buffer_put_text(&g->text, "),");
    }
    jfr_buffer_put_u8(&g->text, ')');
}

static void spell(jfr_value value, jfr_buffer *out)
{
    if (value.kind == JFR_KIND_OBJECT || value.kind == JFR_KIND_ARRAY) {
        jfr_buffer_put_u8(out, '(');
        jfr_value item;
        for (jfr_items items = jfr_value_items(value); jfr_items_next(&items, &item);) {
            spell(item, out);
            jfr_buffer_put_u8(out, ',');
        }
        jfr_buffer_put_u8(out, ')');
    } else if (value.kind == JFR_KIND_NULL || value.kind == JFR_KIND_STRING) {
        jfr_buffer_put_text(out, jfr_value_string(value).data ? "'" : "null");
        jfr_buffer_put_string(out, jfr_value_string(value));
    } else if (value.kind == JFR_KIND_FLOAT || value.kind == JFR_KIND_DOUBLE) {
        jfr_buffer_printf(out, "%a", jfr_value_double(value));
    } else {
        jfr_buffer_put_signed(out, jfr_value_long(value));
    }
}

/* Each constant is there once, and its id has had no other meaning in the file. */
static void check_pools(const jfr_chunk *chunk, jfr_idmap *meanings)
{
    const jfr_schema *schema = jfr_chunk_schema(chunk);
    jfr_buffer text = {0};
    for (size_t index = 0; index < jfr_schema_type_count(schema); index++) {
        const jfr_type *type = jfr_schema_type(schema, index);
        const jfr_pool *pool = jfr_chunk_pool(chunk, type);
        for (size_t at = 0; pool && at < jfr_pool_count(pool); at++) {
            assert_int_equal(jfr_pool_stored_count(pool), jfr_pool_count(pool));
            text.size = 0;
            spell(jfr_pool_value(pool, at), &text);
            uint64_t key = jfr_type_id(type) << 32 | jfr_pool_id(pool, at);
            uint32_t meaning = (uint32_t)jfr_hash_bytes(text.data, text.size, 0) >> 1;
            uint32_t earlier = jfr_idmap_get(meanings, key);
            assert_true(earlier == JFR_ABSENT || earlier == meaning);
            assert_true(jfr_idmap_put(meanings, key, meaning));
        }
    }
    jfr_buffer_free(&text);
}

static void assert_file_holds(const char *path, const jfr_buffer *expected)
{
    recording all = read_recording(path);
    jfr_buffer found = {0};
    jfr_idmap meanings = {0};
    for (size_t at = 0; at < all.count; at++) {
        jfr_event event;
        for (jfr_events events = jfr_chunk_events(all.chunks[at]);
             jfr_events_next(&events, &event);) {
            jfr_buffer_put_text(&found, jfr_type_name(event.type));
            spell(event.value, &found);
        }
        check_pools(all.chunks[at], &meanings);
    }
    assert_true(jfr_string_equal(jfr_buffer_string(&found), jfr_buffer_string(expected)));
    jfr_idmap_free(&meanings);
    jfr_buffer_free(&found);
    free_recording(&all);
}

static void write_and_read(uint64_t seed, const char *path)
{
    generator g = {.seed = seed};
    assert_ok(jfr_writer_open(&g.writer, path, NULL, NULL));
    make_schema(&g);
    arg_list args = {0};
    for (int64_t now = 0; now < EVENTS; now++) {
        size_t type = VALUE_TYPES + below(&g, TYPES - VALUE_TYPES);
        args.count = 0;
        jfr_buffer_put_text(&g.text, TYPE_NAMES[type]);
        make_object(&g, type, &args);
        assert_ok(jfr_writer_event(g.writer, g.ids[type], args.items, args.count));
        if (below(&g, 20) == 0)
            assert_ok(jfr_writer_rotate(g.writer, now, NULL));
        if (below(&g, 30) == 0) {
            assert_ok(jfr_writer_flush(g.writer, now, NULL));
            assert_file_holds(path, &g.text);
        }
    }
    assert_ok(jfr_writer_close(g.writer, EVENTS, NULL));
    assert_file_holds(path, &g.text);
    jfr_vec_free(&args);
    jfr_buffer_free(&g.text);
}

TEST(random_values_come_back_after_each_flush_and_at_the_end)
{
    test_path path = make_test_path(".jfr");
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        write_and_read(seed, path.text);
    unlink(path.text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_values_come_back_after_each_flush_and_at_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
