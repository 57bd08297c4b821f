/* An interpreter that claims a known version, and whose memory is laid out otherwise. */
#include <stdint.h>
#include <stdlib.h>

// NOLINTBEGIN(bugprone-reserved-identifier): CPython's names.
char PyCode_Type, PyUnicode_Type, _Py_NoneStruct;
// NOLINTEND(bugprone-reserved-identifier)

const char *Py_GetVersion(void);
int Py_IsInitialized(void);
int PyCode_Addr2Line(void *code, int instruction);
void *PyGILState_GetThisThreadState(void);

const char *Py_GetVersion(void)
{
    return getenv("FALSE_VERSION");
}

int Py_IsInitialized(void)
{
    return 1;
}

int PyCode_Addr2Line(void *code, int instruction)
{
    (void)code;
    (void)instruction;
    abort();
}

void *PyGILState_GetThisThreadState(void)
{
    static uintptr_t wild_pointers[32];
    for (size_t i = 0; i < sizeof wild_pointers / sizeof *wild_pointers; i++)
        wild_pointers[i] = UINTPTR_MAX / 3;
    return wild_pointers;
}
