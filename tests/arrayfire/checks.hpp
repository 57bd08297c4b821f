/* What the tests on ArrayFire and on its stand-in have in common. */
#pragma once

#include <csetjmp>
#include <cstdarg>
#include <cstring>

#include <zcbuf/arrayfire.hpp>

extern "C" {
#include <cmocka.h>
}

template <class Call> bool is_refused(zcb_status status, const char *words, Call call)
{
    try {
        call();
    } catch (const zcb::Error &error) {
        if (error.status() == status && std::strstr(error.what(), words))
            return true;
        print_error("%s\n", error.what());
    }
    return false;
}

#define assert_refused(status, words, ...)                                                         \
    assert_true(is_refused(status, words, [&] { static_cast<void>(__VA_ARGS__); }))

inline void assert_nothing_is_left(zcb::ArrayFire &fire)
{
    assert_int_equal(fire.collect(), 0);
    assert_int_equal(af_device_gc(), AF_SUCCESS);
    assert_int_equal(fire.device().counters().live_buffers, 0);
}
