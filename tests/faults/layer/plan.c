#include "plan.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    KEY_SLOTS = 1 << 20,
    STEP_SLOTS = 1 << 12,
    MOST_REPEATS = 6, /* of one call in one step: a wait may poll any number of times */
};

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's names */
extern __attribute__((visibility("hidden"))) const char __ehdr_start[], __etext[];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static fault_mode sweep_mode;
static const char *fallible_names;
static bool is_thorough;
static uint64_t sweep, step;
static uint64_t *failed_keys; /* shared, since some rounds are processes */
static uint8_t repeats[STEP_SLOTS];

static bool armed;
static unsigned pauses;
static pthread_t arming_thread;
static const char *arming_frame;

static fault_report report;
static void (*announce)(void);
static call_kind failed_kind;
static uint64_t failed_step;

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name */
__typeof__(mmap) __real_mmap;

__attribute__((constructor)) static void set_up(void)
{
    failed_keys = __real_mmap(NULL, KEY_SLOTS * sizeof *failed_keys, PROT_READ | PROT_WRITE,
                              MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (failed_keys == MAP_FAILED)
        abort();
}

void fault_be_thorough(bool thorough)
{
    const char *setting = getenv("ZCBUF_TEST_FAULTS");
    is_thorough = thorough || (setting && strcmp(setting, "all") == 0);
}

void fault_start_sweep(fault_mode mode, const char *only)
{
    sweep_mode = mode;
    fallible_names = only;
    sweep++;
}

void fault_start_round(void)
{
    report = (fault_report){0};
    step = 0;
}

void fault_arm(void)
{
    pthread_mutex_lock(&lock);
    armed = true;
    step++;
    arming_thread = pthread_self();
    arming_frame = __builtin_frame_address(0);
    memset(repeats, 0, sizeof repeats);
    pthread_mutex_unlock(&lock);
}

void fault_disarm(void)
{
    pthread_mutex_lock(&lock);
    armed = false;
    pthread_mutex_unlock(&lock);
}

fault_report fault_so_far(void)
{
    return report;
}

void fault_announce_to(void (*listener)(void))
{
    announce = listener;
}

void fault_lose_device(void)
{
    sweep_mode = FAULT_LOST;
    report = (fault_report){.call = "the device", .cause = "failed with"};
}

fault_mode plan_mode(void)
{
    return sweep_mode;
}

void plan_pause(void)
{
    pauses++;
}

void plan_resume(void)
{
    pauses--;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* The depth of the stack tells apart the ways in which the library comes to one place. */
static uint64_t key_of(const call_site *site)
{
    bool has_depth = pthread_equal(pthread_self(), arming_thread);
    uint64_t key = mix(mix(sweep_mode, (uintptr_t)site->caller), (uintptr_t)site->name);
    key = mix(key, has_depth ? (uintptr_t)arming_frame - (uintptr_t)site->frame : 0);
    if (is_thorough) {
        uint8_t *count = &repeats[key % STEP_SLOTS];
        *count = *count < MOST_REPEATS ? *count + 1 : MOST_REPEATS;
        key = mix(mix(mix(key, sweep), step), *count);
    }
    return key | 1;
}

static bool is_new(uint64_t key)
{
    for (size_t tries = 0; tries < KEY_SLOTS; tries++) {
        uint64_t *slot = &failed_keys[((key >> 1) + tries) % KEY_SLOTS];
        if (*slot == key)
            return false;
        if (!*slot) {
            *slot = key;
            return true;
        }
    }
    abort();
}

static bool fails_again(const call_site *site)
{
    if (sweep_mode == FAULT_LOST)
        return site->kind == CALL_DRIVER;
    if (sweep_mode == FAULT_ONCE || site->never_lasts || !armed || step != failed_step)
        return false;
    return failed_kind == CALL_HEAP ? site->kind == CALL_HEAP
                                    : strcmp(site->name, report.call) == 0;
}

static bool fails_first(const call_site *site)
{
    if (!armed || (sweep_mode == FAULT_LOST && site->kind != CALL_DRIVER) ||
        (fallible_names ? !strstr(fallible_names, site->name) : site->kind == CALL_LOOK_UP) ||
        !is_new(key_of(site)))
        return false;
    report.call = site->name;
    report.cause = sweep_mode == FAULT_LOST ? "failed with" : site->cause;
    report.place = (size_t)((const char *)site->caller - __ehdr_start);
    failed_kind = site->kind;
    failed_step = step;
    if (announce)
        announce();
    return true;
}

bool plan_fails(const call_site *site)
{
    /* The tests get their driver functions from the library, and so call the layer too. */
    if ((uintptr_t)site->caller < (uintptr_t)__ehdr_start ||
        (uintptr_t)site->caller >= (uintptr_t)__etext)
        return false;
    pthread_mutex_lock(&lock);
    bool fails = !pauses && (report.call ? fails_again(site) : fails_first(site));
    report.failures += fails;
    pthread_mutex_unlock(&lock);
    return fails;
}
