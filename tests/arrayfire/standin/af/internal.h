/* The stand-in declares everything in one place. */
#include "../arrayfire.h"
