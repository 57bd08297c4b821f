/* What could not be seen, kept or read never passes in silence. */
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"
#include "tools/trace/record/layout.h"

static int open_record(void)
{
    glob_t found;
    assert_int_equal(glob(in_folder("*" RECORD_SUFFIX), 0, NULL, &found), 0);
    int descriptor = open(found.gl_pathv[0], O_RDWR);
    globfree(&found);
    assert_true(descriptor >= 0);
    return descriptor;
}

static void a_record_is_private(void **state)
{
    (void)state;
    PLAY("one_call");
    struct stat status;
    int descriptor = open_record();
    assert_int_equal(fstat(descriptor, &status), 0);
    assert_int_equal(status.st_mode & 0777, 0600);
    close(descriptor);
}

static void notes_keep_their_bytes_and_count_once(void **state)
{
    (void)state;
    PLAY("one_call");
    PLAY("one_call");
    size_t count = run.note_count;
    assert_string_equal(run.notes[0].text, HOSTILE_TEXT);
    assert_true(count == 1 || strcmp(run.notes[1].text, HOSTILE_TEXT) != 0);
    assert_true(trace_add_note(&run, true, "%s", HOSTILE_TEXT));
    assert_int_equal(run.note_count, count);
    assert_true(run.notes[0].is_gap);
}

static void a_process_without_room_runs_on(void **state)
{
    (void)state;
    PLAY("limited", "size");
    assert_true(has_note(true, "could not keep"));
    PLAY("limited", "descriptors");
    assert_int_equal(gap_count(), 2);
}

static void a_process_that_is_still_running_is_a_gap(void **state)
{
    (void)state;
    pid_t child = start(WORDS(SUBJECT, "stop"));
    assert_true(child > 0);
    assert_int_equal(waitpid(child, NULL, WUNTRACED), child);
    bool is_collected = trace_collect(folder, &run);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    assert_true(is_collected && has_note(true, "still running"));
    assert_int_equal(total().bytes, 7);
    collect();
    assert_int_equal(gap_count(), 0);
}

static void a_file_that_is_cut_short_is_a_gap(void **state)
{
    (void)state;
    setenv(TRACE_TIMELINE_VARIABLE, "1", 1);
    PLAY("one_call");
    int descriptor = open_record();
    static const off_t sizes[] = {RECORD_SIZE_WITH_EVENTS - 1, sizeof(record_file), 4096, 3, 0};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        assert_int_equal(ftruncate(descriptor, sizes[i]), 0);
        collect();
        assert_int_equal(gap_count(), 1);
        assert_int_equal(run.site_count, 0);
    }
    close(descriptor);
}

static void other_things_in_the_folder_do_no_harm(void **state)
{
    (void)state;
    assert_int_equal(mkfifo(in_folder("1-pipe" RECORD_SUFFIX), 0600), 0);
    assert_int_equal(mkdir(in_folder("2-folder" RECORD_SUFFIX), 0700), 0);
    assert_int_equal(symlink("nowhere", in_folder("3-link" RECORD_SUFFIX)), 0);
    assert_int_equal(mkdir(in_folder("not ours"), 0700), 0);
    PLAY("one_call");
    assert_int_equal(gap_count(), 3);
    assert_int_equal(total().bytes, 7);

    trace_run_free(&run);
    assert_true(trace_collect(in_folder("gone"), &run));
    assert_true(has_note(true, "cannot be read"));
}

static void assert_consistent(void)
{
    assert_true(run.process_count == 1 || gap_count() == 1);
    for (size_t i = 0; i < run.site_count; i++) {
        const trace_kind *kind = &run.sites[i].kind;
        assert_true(kind->api < TRACE_APIS && kind->action < TRACE_ACTIONS);
        assert_true(kind->memory < TRACE_MEMORIES);
        assert_true(kind->device == TRACE_NO_DEVICE || kind->device < run.device_count);
    }
    for (size_t i = 0; i < run.event_count; i++)
        assert_true(run.events[i].site < run.site_count);
}

static void spoil_each_pair_of_bytes(void *start, size_t size, size_t *refusals)
{
    for (uint16_t *word = start; size >= sizeof *word; word++, size -= sizeof *word) {
        uint16_t kept = *word;
        *word = 0xfefe;
        collect();
        assert_consistent();
        *refusals += run.process_count == 0;
        *word = kept;
    }
}

static void garbage_in_any_field_is_survived(void **state)
{
    (void)state;
    setenv(TRACE_TIMELINE_VARIABLE, "1", 1);
    trace(WORDS(STRIPPED_SUBJECT, "times"));
    int descriptor = open_record();
    record_file *file =
        mmap(NULL, RECORD_SIZE_WITH_EVENTS, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    assert_true(file != MAP_FAILED);
    size_t refusals = 0;
    spoil_each_pair_of_bytes(file, offsetof(record_file, program), &refusals);
    spoil_each_pair_of_bytes(&file->modules[file->origins[1].frames[0].module], 12, &refusals);
    spoil_each_pair_of_bytes(&file->origins[1], offsetof(record_origin, frames[1]), &refusals);
    spoil_each_pair_of_bytes(&file->slots[1].key, sizeof(record_key), &refusals);
    spoil_each_pair_of_bytes(&file->events[0], 8, &refusals);
    assert_true(refusals > 0);

    memset(file->program, 'x', sizeof *file - offsetof(record_file, program));
    collect();
    assert_true(has_note(true, "damaged"));
    munmap(file, RECORD_SIZE_WITH_EVENTS);
    close(descriptor);
}

static void a_driver_that_works_unseen_is_a_gap(void **state)
{
    (void)state;
    PLAY("load", (BUILT "/libpocl.so.2"), "attach");
    assert_int_equal(run.note_count, 0);
    PLAY("load", (BUILT "/libpocl.so.2"));
    assert_true(has_note(true, "used OpenCL"));
}

static void a_driver_that_is_only_linked_is_a_remark(void **state)
{
    (void)state;
    trace(WORDS("env", ("LD_PRELOAD=" BUILT "/libpocl.so.2"),
                "ASAN_OPTIONS=verify_asan_link_order=0", SUBJECT, "idle"));
    assert_true(has_note(false, "loaded OpenCL"));
    assert_int_equal(gap_count(), 0);
}

static void cuda_is_in_use_once_it_has_threads(void **state)
{
    (void)state;
    PLAY("load", (BUILT "/libcuda.so.1"), "cuda_program");
    assert_true(has_note(false, "loaded CUDA"));
    assert_int_equal(gap_count(), 0);
    PLAY("load", (BUILT "/libcuda.so.1"), "cuda-EvtHandlr", "attach", "vanish");
    assert_true(has_note(true, "used CUDA"));
}

static void another_api_is_a_remark(void **state)
{
    (void)state;
    PLAY("load", (BUILT "/libvulkan.so.1"));
    assert_true(has_note(false, "Vulkan"));
    assert_int_equal(gap_count(), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_record_is_private),
        TEST(notes_keep_their_bytes_and_count_once),
        TEST(a_process_without_room_runs_on),
        TEST(a_process_that_is_still_running_is_a_gap),
        TEST(a_file_that_is_cut_short_is_a_gap),
        TEST(other_things_in_the_folder_do_no_harm),
        TEST(garbage_in_any_field_is_survived),
        TEST(a_driver_that_works_unseen_is_a_gap),
        TEST(a_driver_that_is_only_linked_is_a_remark),
        TEST(cuda_is_in_use_once_it_has_threads),
        TEST(another_api_is_a_remark),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
