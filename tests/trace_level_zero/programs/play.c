/* Plays a scene in a program that links the loader. */
#include "gpu.h"
#include "scenes.h"

int main(int argc, char **argv)
{
    require(argc == 2, "usage: level_zero_play SCENE");
    play_scene(argv[1]);
    return 0;
}
