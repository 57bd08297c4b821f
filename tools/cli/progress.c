#include "tools/cli/progress.h"

#include <stdarg.h>

#include "tools/cli/terminal.h"

#define CLEAR_LINE "\r\033[K"

/* Each update wakes the terminal, which then competes with what is being timed. */
enum {
    PERCENT_STEP = 10
};

void progress_begin(progress *self, const char *task, ...)
{
    *self = (progress){.live = terminal_is_capable(stderr)};
    va_list arguments;
    va_start(arguments, task);
    vsnprintf(self->task, sizeof self->task, task, arguments);
    va_end(arguments);
    fprintf(stderr, "%s%s", self->task, self->live ? "" : "\n");
}

void progress_update(void *context, const char *stage, double done)
{
    progress *self = context;
    int percent = (int)(done * 100) / PERCENT_STEP * PERCENT_STEP;
    if (!self->live || (stage == self->stage && percent == self->percent))
        return;
    self->stage = stage;
    self->percent = percent;
    fprintf(stderr, CLEAR_LINE "%s: %s %d%%", self->task, stage, percent);
}

void progress_end(progress *self)
{
    if (self->live)
        fputs(CLEAR_LINE, stderr);
    self->live = false;
}
