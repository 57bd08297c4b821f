/* A traced program prints what it is about to do, and the test holds the report to that. */
#ifndef TRACE_CUDA_EXPECT_H
#define TRACE_CUDA_EXPECT_H

#include <stdio.h>
#include <stdlib.h>

#define EXPECT_AT(line, action, memory, function, bytes)                                           \
    printf("expect %s %s %s %d %zu\n", action, memory, function, line, (size_t)(bytes))

/* Of the call on the next line, which moves or takes these bytes. Words are as in the report. */
#define EXPECT(action, memory, function, bytes)                                                    \
    EXPECT_AT(__LINE__ + 1, #action, #memory, #function, bytes)

/* Goes above EXPECT, for a call that does two things. */
#define EXPECT_TOO(action, memory, function, bytes)                                                \
    EXPECT_AT(__LINE__ + 2, #action, #memory, #function, bytes)

static inline void require(int holds, int line)
{
    if (!holds) {
        fprintf(stderr, "the traced program failed at line %d\n", line);
        exit(1);
    }
}

#define REQUIRE(condition) require(condition, __LINE__)
#define CHECK(call) require((call) == 0, __LINE__)

#endif
