/* Turns a row of calls.h into the parts of a function. Each macro takes (name, parameter types). */
#ifndef INTERCEPT_SIGNATURE_H
#define INTERCEPT_SIGNATURE_H

/* Parameters count down to p1, the last. */
#define PARAMETERS(...) FOR_EACH_TYPE(PARAMETER, void, __VA_ARGS__)
#define ARGUMENTS(...) FOR_EACH_TYPE(ARGUMENT, , __VA_ARGS__)
#define LAST_ARGUMENT(...)                                                                         \
    PICK(__VA_ARGS__, p1, p1, p1, p1, p1, p1, p1, p1, p1, p1, p1, p1, p1, p1, 0, )
#define NAME(...) FIRST(__VA_ARGS__, )
#define NAME_TEXT(...) TEXT(NAME(__VA_ARGS__))
#define PREFIXED(prefix, ...) JOIN(prefix, NAME(__VA_ARGS__))

#define PARAMETER(type, name) type name
#define ARGUMENT(type, name) name
#define FIRST(first, ...) first
#define TEXT(word) TEXT_OF(word)
#define TEXT_OF(word) #word
#define JOIN(left, right) JOINED(left, right)
#define JOINED(left, right) left##right

#define PICK(name, t1, t2, t3, t4, t5, t6, t7, t8, t9, t10, t11, t12, t13, t14, picked, ...) picked
#define FOR_EACH_TYPE(F, none, ...)                                                                \
    PICK(__VA_ARGS__, EACH14, EACH13, EACH12, EACH11, EACH10, EACH9, EACH8, EACH7, EACH6, EACH5,   \
         EACH4, EACH3, EACH2, EACH1, EACH0, )                                                      \
    (F, none, __VA_ARGS__)
#define EACH0(F, none, name) none
#define EACH1(F, none, name, type) F(type, p1)
#define EACH2(F, none, name, type, ...) F(type, p2), EACH1(F, , , __VA_ARGS__)
#define EACH3(F, none, name, type, ...) F(type, p3), EACH2(F, , , __VA_ARGS__)
#define EACH4(F, none, name, type, ...) F(type, p4), EACH3(F, , , __VA_ARGS__)
#define EACH5(F, none, name, type, ...) F(type, p5), EACH4(F, , , __VA_ARGS__)
#define EACH6(F, none, name, type, ...) F(type, p6), EACH5(F, , , __VA_ARGS__)
#define EACH7(F, none, name, type, ...) F(type, p7), EACH6(F, , , __VA_ARGS__)
#define EACH8(F, none, name, type, ...) F(type, p8), EACH7(F, , , __VA_ARGS__)
#define EACH9(F, none, name, type, ...) F(type, p9), EACH8(F, , , __VA_ARGS__)
#define EACH10(F, none, name, type, ...) F(type, p10), EACH9(F, , , __VA_ARGS__)
#define EACH11(F, none, name, type, ...) F(type, p11), EACH10(F, , , __VA_ARGS__)
#define EACH12(F, none, name, type, ...) F(type, p12), EACH11(F, , , __VA_ARGS__)
#define EACH13(F, none, name, type, ...) F(type, p13), EACH12(F, , , __VA_ARGS__)
#define EACH14(F, none, name, type, ...) F(type, p14), EACH13(F, , , __VA_ARGS__)

#endif
