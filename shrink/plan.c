#include "shrink/plan.h"

#include "base/units.h"

typedef struct {
    const event_selection *selection;
    int64_t ticks_per_second;
} planner;

pool_policy pool_policy_of(const jfr_type *type)
{
    const char *name = jfr_type_modern_name(type);
    if (strcmp(name, "java.lang.Thread") == 0)
        return POOL_OF_THREADS;
    if (strcmp(name, "jdk.types.FrameType") == 0 || strcmp(name, "jdk.types.ThreadState") == 0)
        return POOL_KEPT_WHOLE;
    return POOL_RENUMBERED;
}

static copy_step step_for_value(const jfr_type *type)
{
    static const copy_step BY_KIND[] = {
        [JFR_KIND_BOOLEAN] = {.action = COPY_FIXED, .bits = 8},
        [JFR_KIND_BYTE] = {.action = COPY_FIXED, .bits = 8},
        [JFR_KIND_CHAR] = {.action = COPY_NUMBER, .bits = 16},
        [JFR_KIND_SHORT] = {.action = COPY_NUMBER, .bits = 16},
        [JFR_KIND_INT] = {.action = COPY_NUMBER, .bits = 32},
        [JFR_KIND_LONG] = {.action = COPY_NUMBER, .bits = 64},
        [JFR_KIND_FLOAT] = {.action = COPY_FIXED, .bits = 32},
        [JFR_KIND_DOUBLE] = {.action = COPY_FIXED, .bits = 64},
        [JFR_KIND_STRING] = {.action = COPY_STRING},
        [JFR_KIND_OBJECT] = {.action = COPY_OBJECT},
    };
    copy_step step = BY_KIND[jfr_type_kind(type)];
    step.type = (uint32_t)jfr_type_index(type);
    return step;
}

/* How a field is converted to a merge's common clock. COPY_NUMBER: not at all. */
static copy_action change_of_clock(const planner *self, const jfr_type *owner,
                                   const jfr_field *field)
{
    if (!self->selection->prescan->is_merge || jfr_field_unit_ns(field) != 0)
        return COPY_NUMBER;
    /* A start time counts in ticks even where no annotation says so. */
    bool is_start = jfr_type_is_event(owner) && strcmp(jfr_field_name(field), "startTime") == 0;
    if (is_start || jfr_field_meaning(field) == JFR_MEANING_TIMESTAMP)
        return COPY_TIMESTAMP;
    bool is_span = jfr_field_meaning(field) == JFR_MEANING_TIMESPAN;
    return is_span && self->ticks_per_second != NS_PER_SECOND ? COPY_TIMESPAN : COPY_NUMBER;
}

static bool names_an_event_type(const jfr_type *owner, const jfr_field *field)
{
    return strcmp(jfr_field_name(field), "id") == 0 &&
           strcmp(jfr_type_modern_name(owner), "jdk.ActiveSetting") == 0;
}

static copy_step step_for_field(const planner *self, const jfr_type *owner, const jfr_field *field)
{
    const jfr_type *type = jfr_field_type(field);
    copy_step step = step_for_value(type);
    bool blanks = filters_blank_field(self->selection->filters, owner, field);
    copy_action change = change_of_clock(self, owner, field);
    step.is_array = jfr_field_is_array(field);
    if (jfr_type_kind(type) == JFR_KIND_LONG && !jfr_field_is_constant(field)) {
        step.action = names_an_event_type(owner, field) ? COPY_TYPE_ID : change;
    } else if (change != COPY_NUMBER) {
        step.action = COPY_REFUSED;
        step.type = (uint32_t)jfr_type_index(owner);
    } else if (jfr_field_is_constant(field)) {
        step.action = pool_policy_of(type) == POOL_KEPT_WHOLE ? COPY_NUMBER
                      : blanks                                ? COPY_NULL
                                                              : COPY_REFERENCE;
        step.bits = 64;
    } else if (step.action == COPY_STRING && blanks) {
        step.action = COPY_BLANK;
    }
    return step;
}

static size_t fill_steps(const planner *self, const jfr_type *type, copy_step *steps)
{
    size_t count = 0;
    if (jfr_type_kind(type) != JFR_KIND_OBJECT)
        steps[count++] = step_for_value(type);
    for (size_t at = 0; at < jfr_type_field_count(type); at++)
        steps[count++] = step_for_field(self, type, jfr_type_field(type, at));
    for (size_t at = count, run = 0; at-- > 0;) {
        run = steps[at].action == COPY_NUMBER && !steps[at].is_array ? JFR_MIN(run + 1, 8) : 0;
        steps[at].run = (uint8_t)run;
    }
    return count;
}

copy_plan *plans_make(jfr_arena *arena, const jfr_chunk *chunk, const event_selection *selection)
{
    const jfr_schema *schema = jfr_chunk_schema(chunk);
    size_t type_count = jfr_schema_type_count(schema);
    planner self = {selection, jfr_chunk_get_info(chunk)->ticks_per_second};
    copy_plan *plans = jfr_arena_zeroed(arena, type_count + 1, sizeof *plans);
    if (!plans)
        return NULL;
    for (size_t index = 0; index < type_count; index++) {
        const jfr_type *type = jfr_schema_type(schema, index);
        copy_step *steps = jfr_arena_zeroed(arena, jfr_type_field_count(type) + 1, sizeof *steps);
        if (!steps)
            return NULL;
        plans[index] = (copy_plan){.type = type,
                                   .steps = steps,
                                   .end = steps + fill_steps(&self, type, steps),
                                   .policy = pool_policy_of(type)};
        if (jfr_type_is_event(type))
            plans[index].test = selection_test_for(selection, chunk, type);
    }
    return plans;
}
