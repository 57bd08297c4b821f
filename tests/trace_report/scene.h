/* A made-up run, and its report as a reader gets it. Each test starts with one process, attached
 * to OpenCL, and one integrated device that can share. */
#ifndef TESTS_TRACE_REPORT_SCENE_H
#define TESTS_TRACE_REPORT_SCENE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>

#include "tools/trace/report/report.h"

#define US UINT64_C(1000)
#define MS (1000 * US)
#define MB UINT64_C(1000000)

#define FRAMES 30
#define FRAME_NS (10 * MS)
#define LOOP_NS (5000 * MS) /* when the first frame begins */

#define SCENE_TEST(test) cmocka_unit_test_setup_teardown(test, scene_begin, scene_end)

extern trace_run scene;

int scene_begin(void **state);
int scene_end(void **state);

/* Each site gets a line of its own in main.c, counted from 1. A call takes 100 us. */
trace_site *add_spread(trace_action action, uint64_t count, uint64_t first_ns, uint64_t last_ns);
trace_site *add_once(trace_action action, uint64_t bytes);
trace_site *add_per_frame(trace_action action, uint64_t calls, uint64_t bytes_each);

/* A kernel and a wait in each frame. */
void add_loop(void);

trace_site *flagged(trace_site *site, unsigned flags);
trace_site *proved(trace_site *site, zcb_verdict verdict, zcb_verdict aligned_verdict);
void add_note(bool is_gap, const char *text);

/* These judge the scene afresh. What they give stays until the next call of the same function. */
const json_t *read_json(void);
const json_t *read_timeline(void);
const char *read_screen(void);

/* From now on the report is a gate. Gives its answer. */
bool set_gate(uint64_t allowed_bytes);

/* The rules of the findings, in order, with a space between them. */
const char *rules_found(void);
const json_t *finding_at(size_t index);

/* Each fails the test if the key is missing, or of another type. */
const char *text_at(const json_t *object, const char *key);
uint64_t count_at(const json_t *object, const char *key);
uint64_t us_at(const json_t *object, const char *key_in_ms);

#define assert_holds(text, part) check_holds(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_holds(text, part, false, __FILE__, __LINE__)
void check_holds(const char *text, const char *part, bool expected, const char *file, int line);

#endif
