/* Short runs of Level Zero calls. Sizes differ, so that a total shows which calls it counts. */
#ifndef TESTS_LEVEL_ZERO_SCENES_H
#define TESTS_LEVEL_ZERO_SCENES_H

void play_scene(const char *name);

#endif
