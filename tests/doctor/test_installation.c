/* Faults in an installation, each built in a folder that stands for the root. */
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zcbuf/diagnose.h>

#include "tests/common/driver_variables.h"
#include "tests/doctor/report.h"

#define LIBRARIES "/usr/lib/aarch64-linux-gnu/"
#define VENDORS "/etc/OpenCL/vendors/"

enum {
    NOBODY = 65534
};

static char root[64];

static int make_root(void **state)
{
    (void)state;
    /* The brackets would spoil a look-up that took the root for a pattern. */
    snprintf(root, sizeof root, "/tmp/zcbuf [root] XXXXXX");
    umask(022);
    return mkdtemp(root) ? chmod(root, 0755) : -1;
}

static int remove_one(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts;
    (void)kind;
    (void)place;
    return remove(path);
}

static int remove_root(void **state)
{
    (void)state;
    return nftw(root, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

/* Gives the file's real path. */
static const char *put(const char *name, const char *text)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0755);
        *slash = '/';
    }
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
    return path;
}

/* One line for each: "rule: problem; remedy". */
static const char *findings(void)
{
    static char text[8192];
    zcb_finding each = ZCB_INIT(zcb_finding);
    size_t used = 0;
    text[0] = '\0';
    zcb_status status;
    for (size_t i = 0; (status = zcb_check_installation(root, i, &each)) == ZCB_OK; i++) {
        snprintf(text + used, sizeof text - used, "%s: %s; %s\n", each.rule, each.problem,
                 each.remedy);
        used = strlen(text);
    }
    assert_int_equal(status, ZCB_END);
    return text;
}

static void a_library_that_no_entry_names_is_found(void **state)
{
    (void)state;
    assert_string_equal(findings(), "");
    put(LIBRARIES "libnvidia-opencl.so.1", "");
    put("/opt/board/libmali-valhall-g610.so", "");
    put("/etc/ld.so.conf.d/board.conf", "# the board's\n/opt/board\n");
    assert_contains(findings(), "icd-missing: " LIBRARIES "libnvidia-opencl.so.1 is installed");
    assert_contains(findings(), VENDORS "nvidia.icd");
    assert_contains(findings(), "icd-missing: /opt/board/libmali-valhall-g610.so");

    put(VENDORS "any-name.icd", "libnvidia-opencl.so.1\n");
    put(VENDORS "mali.icd", "/opt/board/libmali-valhall-g610.so");
    assert_string_equal(findings(), "");
}

static void broken_entries_are_found(void **state)
{
    (void)state;
    put(VENDORS "gone.icd", "/opt/old/libgone.so\n");
    put(VENDORS "bare.icd", "libgone.so.1\n");
    put(VENDORS "empty.icd", "");
    put(VENDORS "folder.icd/file", "");
    put(VENDORS "notes.txt", "not an entry");
    assert_contains(findings(), "icd-broken: " VENDORS "gone.icd names \"/opt/old/libgone.so\"");
    assert_contains(findings(), "bare.icd names \"libgone.so.1\", which is not there");
    assert_contains(findings(), "empty.icd names no library");
    assert_contains(findings(), "folder.icd cannot be read");
    assert_null(strstr(findings(), "notes.txt"));
}

/* Root may open anything, and access(2) goes by the real user. */
static const char *findings_for_a_plain_user(void)
{
    bool is_root = getuid() == 0;
    if (is_root && setresuid(NOBODY, 0, 0) != 0)
        skip();
    const char *text = findings();
    if (is_root)
        assert_int_equal(setresuid(0, 0, 0), 0);
    return text;
}

static void closed_device_nodes_are_found(void **state)
{
    (void)state;
    static const char *const nodes[] = {
        "/dev/dri/renderD128", "/dev/mali0",   "/dev/kgsl-3d0",
#ifdef ZCB_HAVE_CUDA
        "/dev/nvidiactl",      "/dev/nvidia0",
#endif
    };
    put(LIBRARIES "libcuda.so.1", "");
    for (size_t i = 0; i < sizeof nodes / sizeof *nodes; i++) {
        const char *path = put(nodes[i], "");
        assert_int_equal(chmod(path, 0444), 0);
        const char *text = findings_for_a_plain_user();
        assert_contains(text, "permission: this user may not read and write");
        assert_contains(text, nodes[i]);
        assert_contains(text, "udev");
        assert_int_equal(chmod(path, 0666), 0);
        assert_string_equal(findings_for_a_plain_user(), "");
    }
}

static void the_group_to_join_is_named(void **state)
{
    (void)state;
    gid_t group = getgid() ? getgid() : 44;
    char groups[64];
    snprintf(groups, sizeof groups, "root:x:0:\nrender:x:%u:someone\n", (unsigned)group);
    put("/etc/group", groups);
    const char *path = put("/dev/dri/renderD128", "");
    if (chown(path, (uid_t)-1, group) != 0)
        skip();
    assert_int_equal(chmod(path, 0060), 0);
    assert_contains(findings_for_a_plain_user(), "Add the user to the group render");
}

#ifdef ZCB_HAVE_CUDA
static void a_card_without_its_library_is_found(void **state)
{
    (void)state;
    put("/dev/nvidia0", "");
    assert_contains(findings(), "no-library: /dev/nvidia0");
    put("/usr/lib64/libcuda.so.1", "");
    assert_string_equal(findings(), "");
}
#endif

#ifdef ZCB_HAVE_LEVEL_ZERO
static void a_level_zero_driver_without_its_loader_is_found(void **state)
{
    (void)state;
    put(LIBRARIES "libze_intel_gpu.so.1", "");
    assert_contains(findings(), "no-loader: " LIBRARIES "libze_intel_gpu.so.1");
    put(LIBRARIES "libze_loader.so.1", "");
    assert_string_equal(findings(), "");
}
#endif

static void with_no_driver_the_command_says_why(void **state)
{
    (void)state;
    put(VENDORS "odd.icd", "lib\033[2J\xff%s.so\n");
    const outcome *run = ZCBUF(1, "doctor", "--root", root, "--json");
    assert_int_equal(number_at(run->json, "schema"), 1);
    assert_int_equal(json_array_size(array_at(run->json, "devices")), 0);
    assert_contains(text_at(finding_of(run->json, "no-driver"), "problem"), "/nonexistent");
    assert_contains(text_at(finding_of(run->json, "icd-broken"), "problem"),
                    "lib\033[2J\xef\xbf\xbd%s.so");

    run = ZCBUF(1, "doctor", "--root", root);
    assert_contains(run->out, "pocl-opencl-icd");
    assert_contains(run->out, "lib\\x1b[2J\xef\xbf\xbd%s.so");
}

#ifdef ZCB_HAVE_VULKAN
#define MANIFESTS "/usr/share/vulkan/icd.d/"
#define NAMING(library)                                                                            \
    "{\"ICD\": {\"api_version\": \"1.3\",\n \"library_path\" : \"" library "\"}}"

static void vulkan_manifests_and_libraries_must_agree(void **state)
{
    (void)state;
    put(LIBRARIES "libGLX_nvidia.so.0", "");
    assert_contains(findings(), "icd-missing: " LIBRARIES "libGLX_nvidia.so.0 is installed");
    put("/etc/vulkan/icd.d/any.json", NAMING("libGLX_nvidia.so.0"));
    put(MANIFESTS "near/driver.so", "");
    put(MANIFESTS "relative.json", NAMING(".\\/near\\/driver.so"));
    assert_string_equal(findings(), "");

    put(MANIFESTS "gone.json", NAMING("/opt/libgone.so"));
    put(MANIFESTS "cut.json", "{\"ICD\": {\"library_path\": \"lib");
    assert_contains(findings(), "icd-broken: " MANIFESTS "gone.json names \"/opt/libgone.so\"");
    assert_contains(findings(), "cut.json has no library_path");
}
#endif

#define IN_A_ROOT(test) cmocka_unit_test_setup_teardown(test, make_root, remove_root)

int main(void)
{
    replace_every_driver_with("/nonexistent/driver.so");
    const struct CMUnitTest tests[] = {
        IN_A_ROOT(a_library_that_no_entry_names_is_found),
        IN_A_ROOT(broken_entries_are_found),
        IN_A_ROOT(closed_device_nodes_are_found),
        IN_A_ROOT(the_group_to_join_is_named),
#ifdef ZCB_HAVE_CUDA
        IN_A_ROOT(a_card_without_its_library_is_found),
#endif
#ifdef ZCB_HAVE_LEVEL_ZERO
        IN_A_ROOT(a_level_zero_driver_without_its_loader_is_found),
#endif
#ifdef ZCB_HAVE_VULKAN
        IN_A_ROOT(vulkan_manifests_and_libraries_must_agree),
#endif
        IN_A_ROOT(with_no_driver_the_command_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
