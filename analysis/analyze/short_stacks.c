#include "analysis/analyze/short_stacks.h"

#include "dataset/java_names.h"

typedef enum {
    OWNER_UNKNOWN,
    OWNER_APPLICATION,
    OWNER_OTHER,
} location_owner;

/* The arrays are by the whole model's numbers, and 0 where not yet worked out. */
typedef struct {
    const profile *whole;
    profile *brief;
    uint8_t *owners;
    profile_frame *frames;
    uint32_t *stacks;
} shortener;

/* An exception's constructor is passed over for the method that throws. */
static bool is_application(shortener *self, profile_frame frame)
{
    uint8_t *owner = &self->owners[frame_location(frame)];
    if (*owner == OWNER_UNKNOWN) {
        const profile_location *at = profile_location_at(self->whole, frame_location(frame));
        jfr_string name = profile_string_at(self->whole, at->class_name);
        bool makes_exception =
            jfr_string_ends_with(name, "Exception") &&
            jfr_string_is(profile_string_at(self->whole, at->method_name), "<init>");
        *owner = name.size == 0 || is_runtime_class(name) || makes_exception ? OWNER_OTHER
                                                                             : OWNER_APPLICATION;
    }
    return *owner == OWNER_APPLICATION;
}

static uint32_t copy_string(shortener *self, uint32_t string)
{
    return profile_add_string(self->brief, profile_string_at(self->whole, string));
}

/* Without its line and type. */
static profile_frame copy_frame(shortener *self, profile_frame frame)
{
    profile_frame *copy = &self->frames[frame_location(frame)];
    if (*copy == NO_FRAME && frame != NO_FRAME) {
        const profile_location *at = profile_location_at(self->whole, frame_location(frame));
        profile_location method = {.class_name = copy_string(self, at->class_name)};
        method.method_name = copy_string(self, at->method_name);
        *copy = frame_of(profile_add_location(self->brief, method), FRAME_PLAIN);
    }
    return *copy;
}

static uint32_t shorten_stack(shortener *self, uint32_t number)
{
    stack_walk walk = stack_walk_of(&self->whole->stacks, number);
    profile_frame top, caller;
    if (self->stacks[number] != 0 || !stack_walk_next(&walk, &top))
        return self->stacks[number];
    profile_frame frames[2];
    size_t depth = 0;
    for (bool is_found = is_application(self, top); !is_found && stack_walk_next(&walk, &caller);) {
        is_found = is_application(self, caller);
        if (is_found)
            frames[depth++] = copy_frame(self, caller);
    }
    frames[depth++] = copy_frame(self, top);
    return self->stacks[number] = profile_add_stack(self->brief, frames, depth);
}

static void add_samples(shortener *self, profile_kind kind)
{
    self->brief->series[kind].unit = self->whole->series[kind].unit;
    JFR_VEC_FOR_EACH (sample, &self->whole->series[kind].samples) {
        sample_key key = {.stack = shorten_stack(self, sample->key.stack),
                          .process = sample->key.process};
        key.object_class = copy_frame(self, sample->key.object_class);
        profile_add_sample(self->brief, kind, &key, sample->count, sample->total);
    }
}

profile *with_short_stacks(const profile *whole, unsigned kinds)
{
    size_t location_count = jfr_interner_count(&whole->locations);
    shortener self = {
        .whole = whole,
        .brief = profile_new(),
        .owners = calloc(location_count, sizeof *self.owners),
        .frames = calloc(location_count, sizeof *self.frames),
        .stacks = calloc(profile_stack_count(whole), sizeof *self.stacks),
    };
    /* With no process at all, `samples` would have no jvm. Text counts as JVM 0. */
    bool has_memory = self.brief && self.owners && self.frames && self.stacks &&
                      jfr_vec_push(&self.brief->processes, (process_info){0});
    for (profile_kind kind = 0; has_memory && kind < KIND_COUNT; kind++) {
        if (kinds & KIND_BIT(kind))
            add_samples(&self, kind);
    }
    free(self.owners);
    free(self.frames);
    free(self.stacks);
    if (has_memory && !self.brief->failed)
        return self.brief;
    profile_free(self.brief);
    return NULL;
}
