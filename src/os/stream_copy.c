#include "os/stream_copy.h"

#include <stdint.h>
#include <string.h>

#include "util/numbers.h"

#ifdef __SSE2__
#include <emmintrin.h>

enum {
    LINE = 64,
    LOOK_AHEAD = 4096 /* the CPU's own prefetcher stops at the end of each page */
};

/* An ordinary store first fetches its line, from memory or from whoever read it last. memcpy avoids
 * that only for sizes far above a chunk's. */
void zcb_stream_copy(unsigned char *to, const unsigned char *from, size_t size)
{
    size_t at = zcb_min(size, -(uintptr_t)to % LINE);
    memcpy(to, from, at);
    for (; size - at >= LINE; at += LINE) {
        if (size - at > LOOK_AHEAD)
            _mm_prefetch((const char *)from + at + LOOK_AHEAD, _MM_HINT_T1);
        const __m128i_u *source = (const __m128i_u *)(from + at);
        __m128i *target = (__m128i *)(to + at);
        __m128i first = _mm_loadu_si128(source);
        __m128i second = _mm_loadu_si128(source + 1);
        __m128i third = _mm_loadu_si128(source + 2);
        __m128i fourth = _mm_loadu_si128(source + 3);
        _mm_stream_si128(target, first);
        _mm_stream_si128(target + 1, second);
        _mm_stream_si128(target + 2, third);
        _mm_stream_si128(target + 3, fourth);
    }
    memcpy(to + at, from + at, size - at);
    _mm_sfence();
}

#else

/* Arm's cores notice a run of whole lines, and stop fetching them unasked. */
void zcb_stream_copy(unsigned char *to, const unsigned char *from, size_t size)
{
    memcpy(to, from, size);
}

#endif
