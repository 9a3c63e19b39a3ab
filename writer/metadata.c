/* The metadata record's content: a table of strings, then a tree of elements that index it. */
#include "writer/catalog.h"

#include "base/text.h"
#include "writer/values.h"

#include <stdio.h>

typedef struct {
    jfr_interner strings;
    jfr_buffer tree;
} tree_builder;

static void put_text(tree_builder *builder, const char *text)
{
    uint32_t index = jfr_intern(&builder->strings, text, strlen(text));
    builder->tree.failed |= index == JFR_ABSENT;
    jfr_buffer_put_varint(&builder->tree, index);
}

static void put_count(tree_builder *builder, size_t count)
{
    jfr_buffer_put_varint(&builder->tree, count);
}

/* The attributes follow, then a count of children, then those. */
static void begin_element(tree_builder *builder, const char *name, size_t attribute_count)
{
    put_text(builder, name);
    put_count(builder, attribute_count);
}

static void put_attribute(tree_builder *builder, const char *key, const char *value)
{
    put_text(builder, key);
    put_text(builder, value);
}

static void put_number_attribute(tree_builder *builder, const char *key, long long value)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%lld", value);
    put_attribute(builder, key, digits);
}

static void put_annotations(tree_builder *builder, const catalog_annotations *list)
{
    for (size_t at = 0; at < list->count; at++) {
        const catalog_annotation *annotation = &list->items[at];
        begin_element(builder, "annotation", 1 + annotation->member_count);
        put_number_attribute(builder, "class", annotation->type->id);
        for (size_t text = 0; text < 2 * annotation->member_count; text++)
            put_text(builder, annotation->members[text]);
        put_count(builder, 0);
    }
}

/* The JDK takes a flag that is present as true, so false ones are left out. */
static void put_field(tree_builder *builder, const catalog_field *field)
{
    bool is_setting = field->default_value, is_constant = field->stored == STORED_ID;
    begin_element(builder, is_setting ? "setting" : "field",
                  2u + is_setting + is_constant + field->is_array);
    put_attribute(builder, "name", field->name);
    put_number_attribute(builder, "class", field->type->id);
    if (is_setting)
        put_attribute(builder, "defaultValue", field->default_value);
    if (is_constant)
        put_attribute(builder, "constantPool", "true");
    if (field->is_array)
        put_attribute(builder, "dimension", "1");
    put_count(builder, field->annotations.count);
    put_annotations(builder, &field->annotations);
}

static void put_type(tree_builder *builder, const catalog_type *type)
{
    bool is_simple = type->flags & JFR_TYPE_SIMPLE;
    begin_element(builder, "class", 2u + (type->super_name != NULL) + is_simple);
    put_attribute(builder, "name", type->name);
    put_number_attribute(builder, "id", type->id);
    if (type->super_name)
        put_attribute(builder, "superType", type->super_name);
    if (is_simple)
        put_attribute(builder, "simpleType", "true");
    put_count(builder, type->field_count + type->setting_count + type->annotations.count);
    for (size_t at = 0; at < type->field_count + type->setting_count; at++)
        put_field(builder, &type->fields[at]);
    put_annotations(builder, &type->annotations);
}

static void need_annotations(jfr_catalog *catalog, const catalog_annotations *list)
{
    for (size_t at = 0; at < list->count; at++)
        jfr_catalog_need(catalog, list->items[at].type);
}

/* Returns how many types are needed then. */
static size_t need_all_that_is_named(jfr_catalog *catalog)
{
    /* Readers fail on metadata with no type, and a bare writer may lack "long". */
    catalog_type *at_least = jfr_catalog_find(catalog, "long");
    if (catalog->types.count > 0)
        jfr_catalog_need(catalog, at_least ? at_least : catalog->types.items[0]);
    size_t count;
    do {
        catalog->needs_grew = false;
        count = 0;
        for (size_t index = 0; index < catalog->types.count; index++) {
            const catalog_type *type = catalog->types.items[index];
            if (!type->needed)
                continue;
            count++;
            need_annotations(catalog, &type->annotations);
            for (size_t at = 0; at < type->field_count + type->setting_count; at++) {
                jfr_catalog_need(catalog, type->fields[at].type);
                need_annotations(catalog, &type->fields[at].annotations);
            }
        }
    } while (catalog->needs_grew);
    return count;
}

static void put_tree(tree_builder *builder, jfr_catalog *catalog, const catalog_region *region)
{
    begin_element(builder, "root", 0);
    put_count(builder, 2);
    begin_element(builder, "metadata", 0);
    put_count(builder, need_all_that_is_named(catalog));
    JFR_VEC_FOR_EACH (type, &catalog->types) {
        if ((*type)->needed)
            put_type(builder, *type);
    }
    begin_element(builder, "region", region->dst_ms ? 3 : 2);
    put_attribute(builder, "locale", region->locale);
    put_number_attribute(builder, "gmtOffset", region->gmt_offset_ms);
    if (region->dst_ms)
        put_number_attribute(builder, "dst", region->dst_ms);
    put_count(builder, 0);
}

void jfr_catalog_put_metadata(jfr_catalog *catalog, const catalog_region *region, jfr_buffer *out)
{
    tree_builder builder = {0};
    put_tree(&builder, catalog, region);
    jfr_buffer_put_varint(out, builder.strings.keys.count);
    JFR_VEC_FOR_EACH (text, &builder.strings.keys)
        jfr_put_utf8_value(out, *text);
    jfr_buffer_put(out, builder.tree.data, builder.tree.size);
    out->failed |= builder.tree.failed;
    jfr_interner_free(&builder.strings);
    jfr_buffer_free(&builder.tree);
}
