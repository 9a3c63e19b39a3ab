/* What the JDK and JDK Mission Control demand of a type. docs/files.md says who demands what. */
#include "writer/catalog.h"

#include "base/java_name.h"

static bool is_name_start(unsigned char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' || c >= 0x80;
}

static bool is_java_name(const char *name, bool dotted)
{
    bool at_start = true;
    for (; *name; name++) {
        bool is_dot = dotted && *name == '.', is_digit = *name >= '0' && *name <= '9';
        if (!is_name_start((unsigned char)*name) && (at_start || !(is_dot || is_digit)))
            return false;
        at_start = is_dot;
    }
    return !at_start;
}

static bool has_keyword(const char *name)
{
    for (;; name += strcspn(name, ".") + 1) {
        size_t size = strcspn(name, ".");
        if (jfr_is_java_keyword((jfr_string){name, size}))
            return true;
        if (name[size] == '\0')
            return false;
    }
}

static bool is_time_field(const catalog_field *field, const char *name, const char *annotation)
{
    if (strcmp(field->name, name) != 0 || field->stored != STORED_64_BITS || field->is_array)
        return false;
    for (size_t at = 0; at < field->annotations.count; at++) {
        const catalog_annotation *found = &field->annotations.items[at];
        if (strcmp(found->type->name, annotation) == 0 && found->member_count == 1)
            return strcmp(found->members[1], "TICKS") == 0;
    }
    return false;
}

static const char *field_fault(const catalog_type *type, size_t index)
{
    const catalog_field *field = &type->fields[index];
    bool in_event = type->flags & JFR_TYPE_EVENT;
    if (!is_java_name(field->name, false))
        return "is not a Java name";
    for (size_t earlier = 0; earlier < index; earlier++) {
        if (strcmp(field->name, type->fields[earlier].name) == 0)
            return "is declared twice";
    }
    if (field->type->flags & (JFR_TYPE_EVENT | JFR_TYPE_ANNOTATION))
        return "has an event or an annotation as its type";
    if (field->stored == STORED_OBJECT && field->type->field_count == 0)
        return "is an inline object with no fields";
    if (field->stored == STORED_ID && field->type->stored < STORED_STRING)
        return "is a number, which cannot be a constant";
    if (in_event && strcmp(field->name, "duration") == 0 &&
        (index != 1 || !is_time_field(field, "duration", "jdk.jfr.Timespan")))
        return "must come second, as JFR_FIELD_DURATION";
    return NULL;
}

jfr_status jfr_type_check_rules(const catalog_type *type, jfr_error *err)
{
    if (!is_java_name(type->name, true) ||
        (type->stored == STORED_OBJECT && has_keyword(type->name)))
        return jfr_fail(err, JFR_INVALID, "not a Java name");
    if ((type->flags & JFR_TYPE_SIMPLE) && type->field_count != 1)
        return jfr_fail(err, JFR_INVALID, "a simple type has exactly one field");
    if ((type->flags & JFR_TYPE_EVENT) &&
        (type->field_count == 0 || !is_time_field(type->fields, "startTime", "jdk.jfr.Timestamp")))
        return jfr_fail(err, JFR_INVALID, "an event's first field must be JFR_FIELD_START_TIME");
    if (type->setting_count && !(type->flags & JFR_TYPE_EVENT))
        return jfr_fail(err, JFR_INVALID, "only an event has settings");
    for (size_t at = 0; at < type->field_count; at++) {
        const char *fault = field_fault(type, at);
        if (fault)
            return jfr_fail(err, JFR_INVALID, "the field %s %s", type->fields[at].name, fault);
    }
    return JFR_OK;
}
