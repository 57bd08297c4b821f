/* A buffer with the bytes that it should hold, and accesses to it in which a fault may strike.
 * Each recovers as the manual tells a program to. Once a subject is lost they do nothing. */
#ifndef FAULTS_SUBJECT_H
#define FAULTS_SUBJECT_H

#include "sweep.h"

enum {
    SUBJECT_BYTES = 8192,
    PITCH = 256
};

typedef struct subject {
    zcb_buffer *buffer;
    const uint8_t *home; /* wrapped memory, which must end up with the latest bytes; or NULL */
    bool lost;           /* the library has said so */
    bool borrowed;       /* a ring releases it */
    uint8_t model[SUBJECT_BYTES];
} subject;

/* It is released after the round. Whoever gives it its buffer sets `lost` if that cannot be made.
 */
subject *new_subject(const uint8_t *home);

subject *allocated(zcb_device *device, zcb_desc *desc);
subject *wrapped(zcb_device *device, const uint8_t *data, zcb_desc *desc);
#define ALLOCATED(device, ...) allocated(device, CONFIGURED(.size = SUBJECT_BYTES, __VA_ARGS__))

/* Checks its home, unless the release reports that bytes are lost. */
void let_go(subject *self);

/* The whole buffer, and a part of each of some rows. */
#define WHOLE(access_) ((zcb_use){.access = (access_)})
#define ROWS(access_, first, count)                                                                \
    ((zcb_use){.access = (access_),                                                                \
               .offset = (size_t)(first)*PITCH + 16,                                               \
               .size = 32,                                                                         \
               .rows = (count),                                                                    \
               .pitch = PITCH})

/* Compares what it may read, and writes a new pattern if it may. */
void on_cpu(subject *self, zcb_use use);

typedef enum ending {
    END_ON_QUEUE,
    END_WITH_WORK, /* on Vulkan, the bracket and its work are one submission */
    END_AT_EVENT,
    END_CANCELLED,
} ending;

/* A kernel stores the source's bytes plus one in the target, which may be the source. The use
 * gives the range of both, and the access to the target. */
void on_gpu(void *queue, subject *source, subject *target, zcb_use use, ending how);

#endif
