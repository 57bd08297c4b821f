/* The imports that we supply, and the sub-buffers and images made from them. */
#ifndef ARM_IMPORT_VIEWS_H
#define ARM_IMPORT_VIEWS_H

#include "tools/arm_import/upkeep.h"

typedef struct view {
    cl_mem handle;
    struct view *parent; /* NULL for the import itself, which owns the upkeep */
    upkeep upkeep;
    mirror_part part;   /* an image has its buffer's */
    cl_mem_flags flags; /* as the program is to see them */
    size_t holders;     /* the program's references, children, and upkeep that is due */
} view;

/* Takes the upkeep over, unless it fails. */
cl_int views_add_import(const import_request *request, cl_mem handle, upkeep care);

bool views_has(cl_mem handle);
bool views_needs_upkeep(cl_mem handle);

/* Keeps the view and its cl_mem until views_let_go. NULL unless the handle needs upkeep. */
view *views_hold_for_upkeep(cl_mem handle);
void views_let_go(view *held);

#endif
