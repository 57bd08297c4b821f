/* The command on a machine with no driver. */
#include <stdlib.h>
#include <string.h>

#include "tests/cli/invoke.h"
#include "tests/common/driver_variables.h"

#define NO_SUCH_DRIVER "/nonexistent/driver.so"

static void help_and_version_need_no_driver(void **state)
{
    (void)state;
    assert_contains(ZCBUF(0, "--help")->out, "devices");
    assert_contains(ZCBUF(0, "--version")->out, "zcbuf ");
    assert_contains(ZCBUF(0, "devices", "-h")->out, "--json");
    assert_contains(ZCBUF(0, "doctor", "--help")->out, "--time-limit");
    assert_contains(ZCBUF(0, "tune", "--help")->out, "--device");
    assert_contains(ZCBUF(0, "bench", "--help")->out, "gray-1080p");
}

static void usage_errors_name_their_cause(void **state)
{
    (void)state;
    static const struct {
        const char *arguments[4];
        const char *cause;
    } mistakes[] = {
        {{NULL}, "a command is needed"},
        {{"bnech"}, "unknown command 'bnech'"},
        {{"--verbose"}, "unknown option '--verbose'"},
        {{"--version", "now"}, "unexpected argument 'now'"},
        {{"devices", "cuda"}, "unexpected argument 'cuda'"},
        {{"doctor", "cuda"}, "unexpected argument 'cuda'"},
        {{"doctor", "--device"}, "--device needs a value"},
        {{"doctor", "--time-limit", "0"}, "--time-limit takes seconds"},
        {{"doctor", "--time-limit", "nan"}, "not 'nan'"},
        {{"doctor", "--time-limit", "2s"}, "not '2s'"},
        {{"doctor", "--root", "/dev/null"}, "cannot use \"/dev/null\" as the root"},
        {{"bench", "--json", "--fast"}, "unknown option '--fast'"},
        {{"bench", "-xy"}, "unknown option '-xy'"},
        {{"bench", "--workload"}, "--workload needs a value"},
        {{"bench", "--workload", "gray"}, "unknown workload 'gray'"},
        {{"bench", "--workload", "\033[2J"}, "unknown workload '\\x1b[2J'"},
        {{"bench", "--method", ""}, "IN or IN,OUT"},
        {{"bench", "--method", "mirror,"}, "IN or IN,OUT"},
        {{"bench", "--method", ",mirror"}, "IN or IN,OUT"},
        {{"bench", "--method", "a,b,c"}, "not 'a,b,c'"},
        {{"bench", "--effort", "0"}, "--effort takes a number"},
        {{"bench", "--effort", "nan"}, "--effort takes a number"},
        {{"bench", "--effort", "2x"}, "not '2x'"},
    };
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
        const outcome *run = invoke(2, mistakes[i].arguments);
        assert_contains(run->err, mistakes[i].cause);
        assert_contains(run->err, "--help");
        assert_string_equal(run->out, "");
    }
}

static void a_missing_driver_is_explained(void **state)
{
    (void)state;
    static const char *const calls[][4] = {
        {"devices"}, {"devices", "--json"}, {"bench"}, {"bench", "--device", "all"}};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        const outcome *run = invoke(1, calls[i]);
        assert_contains(run->err, "driver");
        assert_string_equal(run->out, "");
    }
}

int main(void)
{
    replace_every_driver_with(NO_SUCH_DRIVER);
    unsetenv("ZCBUF_DEVICE");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(help_and_version_need_no_driver),
        cmocka_unit_test(usage_errors_name_their_cause),
        cmocka_unit_test(a_missing_driver_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
