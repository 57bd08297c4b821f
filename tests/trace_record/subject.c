#include "subject.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void give_up(const char *condition)
{
    fprintf(stderr, "not true in the traced program: %s\n", condition);
    exit(1);
}

static bool play(const scene *scenes, char **words)
{
    while (scenes->name && strcmp(scenes->name, words[0]) != 0)
        scenes++;
    if (scenes->name)
        scenes->play(words + 1);
    return scenes->name != NULL;
}

int main(int count, char **words)
{
    REQUIRE(count > 1 && (play(count_scenes, words + 1) || play(place_scenes, words + 1)));
    return 0;
}
