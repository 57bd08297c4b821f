/* The library's threads, the caller's, and a forked child. */
#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

enum {
    CALLERS = 4,
    ROUNDS = 6,
    MOST_TASKS = 1024,
};

static zcb_status copy_on_own_queue(void *bulk)
{
    void *queue = rig.native->queue_create(rig.context);
    void *memory = rig.native->memory_create(LAPS);
    for (size_t round = 0; round < ROUNDS; round++)
        round_trip(bulk, queue, memory, LAPS - round * 5000);
    rig.native->queue_destroy(queue);
    rig.native->memory_destroy(memory);
    return ZCB_OK;
}

TEST_ONCE(threads_share_one_bulk)
{
    require_thread_safe_driver();
    zcb_bulk *bulk = staging_bulk(3);
    test_thread *callers[CALLERS];
    for (size_t i = 0; i < CALLERS; i++)
        callers[i] = start_thread(copy_on_own_queue, bulk);
    for (size_t i = 0; i < CALLERS; i++)
        OK(join_thread(callers[i]));
}

static size_t list_tasks(long ids[MOST_TASKS])
{
    DIR *folder = opendir("/proc/self/task");
    CHECK(folder);
    size_t count = 0;
    for (struct dirent *entry; count < MOST_TASKS && (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            ids[count++] = strtol(entry->d_name, NULL, 10);
    closedir(folder);
    return count;
}

/* The rest of that line of the thread's status, or "" once the thread is gone. */
static const char *task_status(long id, const char *key)
{
    static char line[256];
    snprintf(line, sizeof line, "/proc/self/task/%ld/status", id);
    FILE *file = fopen(line, "re");
    bool found = false;
    while (file && !found && fgets(line, sizeof line, file))
        found = strncmp(line, key, strlen(key)) == 0;
    CHECK(!file || fclose(file) == 0);
    return found ? line + strlen(key) : "";
}

/* The test's time limit ends a wait for what never comes. */
static void await_state(long id, char state)
{
    while (task_status(id, "State:\t")[0] != state)
        usleep(1000);
}

TEST_ONCE(helpers_block_signals_sleep_when_idle_and_end)
{
    require_staging();
    void *memory = gpu_memory(LAPS);
    round_trip(staging_bulk(1), rig.queue, memory, LAPS); /* starts the driver's own threads */
    long before[MOST_TASKS];
    long helpers[MOST_TASKS];
    size_t known = list_tasks(before);
    zcb_bulk *bulk = staging_bulk(4);
    size_t count = 0;
    for (size_t i = 0, all = list_tasks(helpers); i < all; i++)
        if (!memmem(before, known * sizeof(long), &helpers[i], sizeof(long)))
            helpers[count++] = helpers[i];
    assert_int_equal(count, 3);

    round_trip(bulk, rig.queue, memory, LAPS);
    for (size_t i = 0; i < count; i++) {
        await_state(helpers[i], 'S');
        const char *mask = task_status(helpers[i], "SigBlk:\t");
        if (!mask[0])
            skip_because("the kernel does not show signal masks");
        unsigned long long blocked = strtoull(mask, NULL, 16);
        CHECK(blocked >> (SIGINT - 1) & blocked >> (SIGALRM - 1) & 1);
    }
    destroy_bulk(bulk);
    for (size_t i = 0; i < count; i++)
        await_state(helpers[i], '\0');
}

static bool child_is_refused(zcb_bulk *bulk, void *memory, uint8_t *data)
{
    zcb_bulk *another = NULL;
    bool refused = api()->upload(bulk, rig.queue, memory, 0, data, LAPS) == ZCB_ERR_FORKED &&
                   api()->download(bulk, rig.queue, data, memory, 0, LAPS) == ZCB_ERR_FORKED &&
                   zcb_bulk_create(rig.device, NULL, &another) == ZCB_ERR_FORKED;
    zcb_bulk_destroy(bulk);
    return refused;
}

TEST_ONCE(a_forked_child_gets_errors_and_the_parent_carries_on)
{
    zcb_bulk *bulk = staging_bulk(4);
    void *memory = gpu_memory(LAPS);
    uint8_t *data = pages(LAPS);
    OK(api()->upload(bulk, rig.queue, memory, 0, data, LAPS));
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        _exit(!child_is_refused(bulk, memory, data));
    }
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 0);
    check_gpu(rig.queue, memory, data, LAPS);
    round_trip(bulk, rig.queue, memory, LAPS);
}
