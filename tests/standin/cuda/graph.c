#include "graph.h"

#include "call.h"
#include "capture.h"
#include "stream.h"
#include "tool.h"
#include "violation.h"

#include <stdlib.h>
#include <string.h>

typedef struct graph {
    object header;
    work *first;
} graph;

static work *copy_work(const work *task)
{
    return memcpy(must_allocate(task->bytes), task, task->bytes);
}

void graph_free_work(work *first)
{
    while (first) {
        work *next = first->next_in_graph;
        free(first);
        first = next;
    }
}

static void destroy_graph(void *self)
{
    graph_free_work(((graph *)self)->first);
    free(self);
}

static void *create(standin_cuda_kind kind, const work *first)
{
    graph *created = must_allocate(sizeof *created);
    work **end = &created->first;
    for (const work *each = first; each; each = each->next_in_graph) {
        *end = copy_work(each);
        end = &(*end)->next_in_graph;
    }
    return object_add(&created->header, kind, context_current(), destroy_graph);
}

static CUresult destroy(standin_cuda_kind kind, const void *handle)
{
    graph *found = object_find(kind, handle);
    REQUIRE(found, CUDA_ERROR_INVALID_VALUE);
    object_destroy(&found->header);
    return CUDA_SUCCESS;
}

CUgraph graph_create(const work *first)
{
    return create(STANDIN_CUDA_GRAPH, first);
}

CUresult graph_instantiate(CUgraphExec *executable, CUgraph handle)
{
    const graph *found = object_find(STANDIN_CUDA_GRAPH, handle);
    REQUIRE(executable && found, CUDA_ERROR_INVALID_VALUE);
    *executable = create(STANDIN_CUDA_GRAPH_EXEC, found->first);
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiate(CUgraphExec *phGraphExec, CUgraph hGraph, CUgraphNode *phErrorNode,
                            char *logBuffer, size_t bufferSize)
{
    ENTER(NEEDS_CONTEXT);
    if (phErrorNode)
        *phErrorNode = NULL;
    if (logBuffer && bufferSize > 0)
        *logBuffer = '\0';
    return graph_instantiate(phGraphExec, hGraph);
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream)
{
    REPORT(cuGraphLaunch, hGraphExec, hStream);
    ENTER(NEEDS_CONTEXT);
    const graph *found = object_find(STANDIN_CUDA_GRAPH_EXEC, hGraphExec);
    REQUIRE(found, CUDA_ERROR_INVALID_VALUE);
    stream *on;
    TRY(stream_use(hStream, &on));
    TRY(capture_forbid(on));
    for (const work *each = found->first; each; each = each->next_in_graph)
        stream_submit(on, copy_work(each));
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph hGraph)
{
    ENTER(NEEDS_INIT);
    return destroy(STANDIN_CUDA_GRAPH, hGraph);
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec)
{
    ENTER(NEEDS_INIT);
    return destroy(STANDIN_CUDA_GRAPH_EXEC, hGraphExec);
}
