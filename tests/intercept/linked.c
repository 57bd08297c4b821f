/* Links OpenCL, as a program and as a plug-in. */
#include <dlfcn.h>

#include "tests/intercept/work.h"

int main(void)
{
#define TAKE(name) cl.name = name;
    WORK_CALLS(TAKE)
    work();
    /* Both searches include what this object needs, but only if they start from here. */
    if (!dlsym(RTLD_DEFAULT, "clFlush") || !dlsym(RTLD_NEXT, "clFlush"))
        printf("lost-scope ");
#ifdef PLUG_IN
    if (dlsym(RTLD_DEFAULT, "plug_in_mark") == NULL)
        printf("lost-scope ");
#endif
    return 0;
}

#ifdef PLUG_IN
int plug_in_mark;
#endif
