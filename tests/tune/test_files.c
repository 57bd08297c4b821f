/* Replacing a file while another process does, or dies doing so. A writer is held at each of its
 * system calls in turn, so every order is met in every run. */
#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "checks.h"
#include "os/files.h"

#define OLD "the text that was there"
#define FIRST "the first writer's text, which is the longest of the three"
#define SECOND "the second's"

static char folder[4000], path[4096];

/* The step, counted from 1, before which the writer stops or fails; 0 for none. */
static int steps_left;
static int error_to_give;

static bool goes_wrong(void)
{
    if (!steps_left || --steps_left)
        return false;
    if (!error_to_give)
        (void)raise(SIGSTOP);
    errno = error_to_give;
    return error_to_give != 0;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chose the names
ssize_t __real_write(int fd, const void *bytes, size_t size);
ssize_t __wrap_write(int fd, const void *bytes, size_t size);
int __real_rename(const char *from, const char *to);
int __wrap_rename(const char *from, const char *to);
int __wrap_fsync(int fd);

ssize_t __wrap_write(int fd, const void *bytes, size_t size)
{
    return goes_wrong() ? -1 : __real_write(fd, bytes, size < 20 ? size : 20);
}

int __wrap_fsync(int fd)
{
    (void)fd;
    return goes_wrong() ? -1 : 0;
}

int __wrap_rename(const char *from, const char *to)
{
    return goes_wrong() ? -1 : __real_rename(from, to);
}
// NOLINTEND(bugprone-reserved-identifier)

enum {
    STEPS = 5 /* three short writes, fsync and rename */
};

static void assert_holds(const char *expected)
{
    char text[100];
    size_t size;
    assert_int_equal(zcb_read_file(path, text, sizeof text - 1, &size), 0);
    assert_string_equal(text, expected);
}

/* Removes them, and gives how many there were. */
static size_t sweep_drafts(void)
{
    char pattern[sizeof path + 2];
    snprintf(pattern, sizeof pattern, "%s?*", path);
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        return 0;
    size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++)
        unlink(found.gl_pathv[i]);
    globfree(&found);
    return count;
}

static pid_t held_writer;

static void hold_writer_at(int step)
{
    assert_int_equal(zcb_replace_file(path, OLD), 0);
    pid_t child = fork();
    if (child == 0) {
        steps_left = step;
        _exit(zcb_replace_file(path, FIRST));
    }
    int status;
    assert_int_equal(waitpid(child, &status, WUNTRACED), child);
    assert_true(WIFSTOPPED(status));
    held_writer = child;
}

/* Gives its status. */
static int end_writer(int signal)
{
    int status = -1;
    if (held_writer && kill(held_writer, signal) == 0)
        waitpid(held_writer, &status, 0);
    held_writer = 0;
    return status;
}

TEST(two_processes_at_once_both_succeed_and_a_reader_meets_only_whole_texts)
{
    for (int step = 1; step <= STEPS; step++) {
        hold_writer_at(step);
        assert_holds(OLD);
        assert_int_equal(zcb_replace_file(path, SECOND), 0);
        assert_holds(SECOND);
        assert_int_equal(end_writer(SIGCONT), 0);
        assert_holds(FIRST);
        assert_int_equal(sweep_drafts(), 0);
    }
}

TEST(a_writer_that_is_killed_leaves_the_old_text_and_hinders_nobody)
{
    for (int step = 1; step <= STEPS; step++) {
        hold_writer_at(step);
        end_writer(SIGKILL);
        assert_holds(OLD);
        assert_int_equal(zcb_replace_file(path, SECOND), 0);
        assert_holds(SECOND);
    }
}

/* A network file system tells of a full disk only at fsync. */
TEST(a_disk_that_fills_at_any_step_leaves_the_old_text_and_no_draft)
{
    assert_int_equal(zcb_replace_file(path, OLD), 0);
    error_to_give = ENOSPC;
    for (int step = 1; step <= STEPS + 1; step++) {
        steps_left = step;
        assert_int_equal(zcb_replace_file(path, FIRST), step <= STEPS ? ENOSPC : 0);
        assert_holds(step <= STEPS ? OLD : FIRST);
        assert_int_equal(sweep_drafts(), 0);
    }
}

TEST(a_signal_at_any_step_is_no_failure)
{
    error_to_give = EINTR;
    for (int step = 1; step < STEPS; step++) {
        steps_left = step;
        assert_int_equal(zcb_replace_file(path, FIRST), 0);
        assert_holds(FIRST);
    }
}

static int make_folder(void **state)
{
    (void)state;
    const char *temporary = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/zcbuf-files-XXXXXX", temporary ? temporary : "/tmp");
    if (!mkdtemp(folder))
        return -1;
    snprintf(path, sizeof path, "%s/profile", folder);
    return 0;
}

static int remove_folder(void **state)
{
    (void)state;
    steps_left = error_to_give = 0;
    end_writer(SIGKILL);
    sweep_drafts();
    unlink(path);
    return rmdir(folder);
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, make_folder, remove_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_FOLDER(two_processes_at_once_both_succeed_and_a_reader_meets_only_whole_texts),
        IN_FOLDER(a_writer_that_is_killed_leaves_the_old_text_and_hinders_nobody),
        IN_FOLDER(a_disk_that_fills_at_any_step_leaves_the_old_text_and_no_draft),
        IN_FOLDER(a_signal_at_any_step_is_no_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
