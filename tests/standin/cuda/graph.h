/* A graph here is a list of work, linked through next_in_graph. */
#ifndef STANDIN_CUDA_GRAPH_H
#define STANDIN_CUDA_GRAPH_H

#include "queue.h"

/* Copies the list. */
CUgraph graph_create(const work *first);

CUresult graph_instantiate(CUgraphExec *executable, CUgraph handle);

void graph_free_work(work *first);

#endif
