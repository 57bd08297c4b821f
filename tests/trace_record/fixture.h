/* Runs a program with the recorder in it, and collects what it leaves. */
#ifndef TRACE_RECORD_FIXTURE_H
#define TRACE_RECORD_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include <cmocka.h>

#include "subject.h"
#include "tools/trace/run.h"

#define SUBJECT (BUILT "/record_subject")
#define STRIPPED_SUBJECT (BUILT "/record_subject_stripped")

/* Each test has an empty folder, and the run that was collected last. */
extern char folder[];
extern trace_run run;
int set_up(void **state);
int tear_down(void **state);
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
pid_t start(const char *const *command);
int status_of(const char *const *command);
void collect(void);

/* Runs the command, which must succeed, and collects. */
void trace(const char *const *command);
#define PLAY(...) trace(WORDS(SUBJECT, __VA_ARGS__))

/* Valid until the next call. */
const char *in_folder(const char *name);

trace_tally total(void);
size_t gap_count(void);
bool has_note(bool is_gap, const char *words);
bool ends_with(const char *text, const char *end);

/* The call gave its line as its bytes. */
void assert_place(const trace_site *site, const char *file, const char *function);

#endif
