/* Finds what no agent can see: drivers that work without one, and APIs that have none. */
#ifndef TRACE_PRESENCE_H
#define TRACE_PRESENCE_H

/* Notes what the process has loaded. It also runs when the process exits. */
void presence_look(void);

#endif
