#include "dataset/java_names.h"

#include "profile/names.h"

type_role role_of(const jfr_type *type)
{
    static const char *const names[] = {
        [ROLE_THREAD] = "java.lang.Thread",
        [ROLE_CLASS] = "java.lang.Class",
        [ROLE_CLASS_LOADER] = "jdk.types.ClassLoader",
        [ROLE_METHOD] = "jdk.types.Method",
        [ROLE_STACK_TRACE] = "jdk.types.StackTrace",
        [ROLE_FRAME] = "jdk.types.StackFrame",
        [ROLE_OLD_OBJECT] = "jdk.types.OldObject",
    };
    for (size_t role = ROLE_OTHER + 1; type && role < JFR_COUNT_OF(names); role++)
        if (strcmp(jfr_type_modern_name(type), names[role]) == 0)
            return (type_role)role;
    return ROLE_OTHER;
}

jfr_string thread_name(jfr_value thread)
{
    jfr_string java = jfr_value_string(jfr_value_get(thread, "javaName"));
    if (java.size > 0)
        return java;
    jfr_string system = jfr_value_string(jfr_value_get(thread, "osName"));
    return system.data ? system : java;
}

void put_class(jfr_buffer *out, jfr_value type)
{
    put_class_name(out, jfr_value_string(jfr_value_get(type, "name")), (name_style){.dot = true});
}

/* Profilers give a C or kernel function its library, or nothing, as a class, and a descriptor that
 * no Java method can have. */
static bool is_java_method(jfr_value method)
{
    return !jfr_string_ends_with(jfr_value_string(jfr_value_get(method, "descriptor")), ")L;") &&
           jfr_value_string(jfr_value_get(method, "type.name")).size > 0;
}

void put_method(jfr_buffer *out, jfr_value method)
{
    if (is_java_method(method)) {
        put_class(out, jfr_value_get(method, "type"));
        jfr_buffer_put_u8(out, '.');
    }
    jfr_string name = jfr_value_string(jfr_value_get(method, "name"));
    jfr_buffer_put_string(out, name.data ? name : jfr_string_of("[unknown]"));
}

void put_parameters(jfr_buffer *out, jfr_string descriptor)
{
    static const char letters[] = "ZBCSIJFD";
    static const char *const primitives[] = {"boolean", "byte", "char",  "short",
                                             "int",     "long", "float", "double"};
    jfr_buffer_put_u8(out, '(');
    size_t dimensions = 0, count = 0;
    for (size_t at = 1; at < descriptor.size && descriptor.data[at] != ')'; at++) {
        if (descriptor.data[at] == '[') {
            dimensions++;
            continue;
        }
        jfr_buffer_put_text(out, count++ ? ", " : "");
        const char *letter = memchr(letters, descriptor.data[at], sizeof letters - 1);
        if (letter) {
            jfr_buffer_put_text(out, primitives[letter - letters]);
        } else {
            size_t start = at + 1;
            for (; at < descriptor.size && descriptor.data[at] != ';'; at++)
                if (descriptor.data[at] == '/')
                    start = at + 1;
            if (at > start)
                jfr_buffer_put(out, descriptor.data + start, at - start);
        }
        for (; dimensions > 0; dimensions--)
            jfr_buffer_put_text(out, "[]");
    }
    jfr_buffer_put_u8(out, ')');
}
