/* What sampled threads send to the recording thread.
 *
 * A Java frame travels as the key of a location: one place in interpreted or generated code. The
 * first thread to meet a location sends its names and lines ahead, copied while its frame keeps the
 * classes loaded. So no jmethodID is needed, and later samples skip the JVM's debug information.
 *
 * A record is plain bytes, since a signal handler makes it. Events from JVMTI callbacks may take
 * locks and references, and go another way: see agent_post. */
#ifndef JFRKIT_AGENT_SAMPLING_RECORDS_H
#define JFRKIT_AGENT_SAMPLING_RECORDS_H

#include "agent/labels/labels.h"
#include "agent/recording/recording.h"
#include "agent/unwind/walk.h"

typedef enum {
    SAMPLE_CPU,
    SAMPLE_WALL,
    SAMPLE_MALLOC,
    SAMPLE_FREE,
    SAMPLE_KIND_COUNT,
    RECORD_LOCATION = SAMPLE_KIND_COUNT,
} record_kind;

enum {
    MAX_THREAD_NAME_LENGTH = 256,
};

/* Its frames follow it, and then in UTF-16 the virtual thread's name and the labels. */
typedef struct {
    uint8_t kind;
    uint8_t state; /* An agent_thread_state. */
    uint8_t error; /* A walk_note. */
    bool is_truncated;
    pid_t tid;
    uint32_t count; /* Of timer periods. */
    uint32_t frame_count;
    int64_t time;
    uint64_t address;
    uint64_t amount;        /* Weighted bytes, or the time that a batch of wall samples spans. */
    int64_t virtual_thread; /* Its id, or 0. */
    uint16_t name_length, labels_length;
} sample_record;

static inline uint16_t *sample_thread_name(const sample_record *sample)
{
    return (uint16_t *)((walk_frame *)(sample + 1) + sample->frame_count);
}

static inline uint16_t *sample_labels(const sample_record *sample)
{
    return sample_thread_name(sample) + sample->name_length;
}

static inline size_t sample_size(const sample_record *sample)
{
    return (size_t)((uint8_t *)sample_labels(sample) - (const uint8_t *)sample) +
           labels_bytes(sample->labels_length);
}

/* Its location_frames follow it, innermost first. */
typedef struct {
    uint8_t kind;
    uint32_t frame_count;
    uint64_t key; /* Its lowest bit is that of the generation. */
} location_record;

/* The class, the name and the descriptor follow it, padded to a multiple of 4 bytes. A stub has
 * only a name, and the pc as its bci. */
typedef struct {
    int32_t line, bci;
    uint16_t type; /* An agent_frame_type. */
    uint16_t text_sizes[3];
} location_frame;

static inline size_t location_frame_size(const location_frame *frame)
{
    size_t text = (size_t)frame->text_sizes[0] + frame->text_sizes[1] + frame->text_sizes[2];
    return sizeof *frame + ((text + 3) & ~(size_t)3);
}

#endif
