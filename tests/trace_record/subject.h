/* The traced program. Its first argument names a scene, which gets the rest. */
#ifndef TRACE_RECORD_SUBJECT_H
#define TRACE_RECORD_SUBJECT_H

#include <stdbool.h>

typedef struct scene {
    const char *name;
    void (*play)(char **arguments);
} scene;

/* Each ends in one without a name. */
extern const scene count_scenes[], place_scenes[];

/* Ends the program with status 1 if it is not so. */
#define REQUIRE(condition) ((condition) ? (void)0 : give_up(#condition))
_Noreturn void give_up(const char *condition);

void cudaMemcpy(int line);
void launch_brighten(int line) __asm__("_Z8brightenPf");
void queue_copy(int line) __asm__("_ZN4sycl3_V15queue4copyEi");
void camera_upload(void) __asm__("_ZN6camera6uploadEv");

enum {
    THREADS = 4,
    CALLS_PER_THREAD = 5000,
    FORKS = 20,
    LONG_RUN_CALLS = 300000,
    MANY_KINDS = 20000,
    TREE_DEPTH = 13,
};

#define HOSTILE_TEXT "a\n\033[2J\"%s%n\\ $(x) \xff"

#endif
