/* Plays scenes from a plug-in that keeps its loader to itself, opening it anew for each. */
#include <dlfcn.h>
#include <stdio.h>

#include "scenes.h"

int main(int argc, char **argv)
{
    for (int i = 2; i < argc; i++) {
        void *plugin = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
        __typeof__(play_scene) *play = plugin ? dlsym(plugin, "play_scene") : NULL;
        if (!play) {
            fprintf(stderr, "%s\n", dlerror());
            return 1;
        }
        play(argv[i]);
        dlclose(plugin);
    }
    return 0;
}
