/* Progress on stderr: one changing line on a terminal, and a line for each task elsewhere. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <stdbool.h>

typedef struct progress {
    char task[128];
    bool live;
    const char *stage; /* as last shown */
    int percent;
} progress;

__attribute__((format(printf, 2, 3))) void progress_begin(progress *self, const char *task, ...);

/* `context` is the progress, and `done` runs from 0 to 1. The stage's text must be static. */
void progress_update(void *context, const char *stage, double done);

void progress_end(progress *self);

#endif
