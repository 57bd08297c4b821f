/* Which buffers share their bytes, and what a missed map or unmap costs on the others. */
#include "rig.h"

#include <unistd.h>

/* Whether a kernel and the CPU see each other's writes with no map in between. */
static bool host_pointer_shares(size_t offset, size_t size)
{
    unsigned char *host = new_pages(2 * SMALL) + offset;
    cl_mem buffer = new_buffer(CL_MEM_USE_HOST_PTR, size, host);
    host[0] = 10;
    run(rig.copy_plus_one, buffer, buffer);
    return host[0] == 11;
}

/* How many of the bytes written through a mapping come back inverted while it stays mapped. */
static size_t bytes_seen_while_mapped(cl_mem buffer, size_t size)
{
    unsigned char *bytes = map(buffer, MAP_BOTH, size);
    memset(bytes, 0x0f, size);
    run(rig.probe, buffer, buffer);
    size_t seen = 0;
    for (size_t i = 0; i < size; i++)
        seen += bytes[i] == 0xf0;
    unmap(buffer, bytes);
    return seen;
}

static size_t bytes_seen_in_new(cl_mem_flags flags, size_t size)
{
    void *host = flags & CL_MEM_USE_HOST_PTR ? new_pages(size) : NULL;
    return bytes_seen_while_mapped(new_buffer(flags, size, host), size);
}

static void the_protocol_gives_right_bytes(void **state)
{
    (void)state;
    cl_mem buffers[] = {new_buffer(CL_MEM_USE_HOST_PTR, SMALL, new_pages(SMALL)),
                        new_buffer(CL_MEM_USE_HOST_PTR, SMALL, new_pages(2 * SMALL) + 4),
                        new_buffer(CL_MEM_ALLOC_HOST_PTR, SMALL, NULL), new_buffer(0, SMALL, NULL)};
    for (size_t i = 0; i < 8; i++) {
        cl_mem buffer = buffers[i / 2];
        unsigned char *bytes = map(buffer, CL_MAP_WRITE_INVALIDATE_REGION, SMALL);
        memset(bytes, 40, SMALL);
        unmap(buffer, bytes);
        run(rig.copy_plus_one, buffer, buffer);
        bytes = map(buffer, CL_MAP_READ, SMALL);
        assert_int_equal(bytes[0], 41);
        assert_int_equal(bytes[SMALL - 1], 41);
        unmap(buffer, bytes);
    }
}

static void a_host_pointer_is_copied_though_map_returns_it(void **state)
{
    (void)state;
    unsigned char *host = new_pages(SMALL);
    memset(host, 1, SMALL);
    long long before = rig.count("hidden_bytes");
    cl_mem buffer = new_buffer(CL_MEM_USE_HOST_PTR, SMALL, host);
    run(rig.copy_plus_one, buffer, buffer);
    assert_int_equal(host[0], 1);
    assert_ptr_equal(map(buffer, CL_MAP_READ, SMALL), host);
    assert_int_equal(host[0], 2);
    unmap(buffer, host);
    assert_int_equal(rig.count("hidden_bytes") - before, 2 * SMALL);
    assert_int_equal(bytes_seen_in_new(CL_MEM_USE_HOST_PTR, 8 * MIB), 0);
}

static void only_the_first_kernel_sees_unmapped_writes(void **state)
{
    (void)state;
    unsigned char *host = new_pages(SMALL);
    cl_mem in = new_buffer(CL_MEM_USE_HOST_PTR, SMALL, host);
    cl_mem out = new_buffer(0, SMALL, NULL);
    for (host[0] = 5; host[0] < 7; host[0]++) {
        run(rig.copy_plus_one, in, out);
        assert_int_equal(first_device_byte(out), 6);
    }
}

static bool is_readable(const void *address)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    bool readable = write(ends[1], address, 1) == 1;
    close(ends[0]);
    close(ends[1]);
    return readable;
}

static void the_map_address_moves_and_the_old_one_dies(void **state)
{
    (void)state;
    cl_mem buffer = new_buffer(CL_MEM_ALLOC_HOST_PTR, SMALL, NULL);
    unsigned char *first = map(buffer, MAP_BOTH, SMALL);
    assert_true(is_readable(first));
    unmap(buffer, first);
    unsigned char *second = map(buffer, MAP_BOTH, SMALL);
    assert_ptr_not_equal(first, second);
    assert_false(is_readable(first));
    unmap(buffer, second);
}

static void without_upkeep_only_what_overflows_the_cache_is_seen(void **state)
{
    (void)state;
    long long before = rig.count("hidden_bytes");
    assert_int_equal(bytes_seen_in_new(CL_MEM_ALLOC_HOST_PTR, MIB), 0);
    assert_in_range(bytes_seen_in_new(CL_MEM_ALLOC_HOST_PTR, 8 * MIB), 6 * MIB, 7 * MIB);
    assert_int_equal(rig.count("hidden_bytes"), before);
}

static void a_write_through_a_read_mapping_is_lost(void **state)
{
    (void)state;
    cl_mem buffer =
        new_buffer(CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR, SMALL, new_pages(SMALL));
    unsigned char *bytes = map(buffer, CL_MAP_READ, SMALL);
    bytes[0] = 9;
    unmap(buffer, bytes);
    assert_int_equal(first_device_byte(buffer), 0);
}

static void only_whole_lines_are_shared(void **state)
{
    (void)state;
    assert_true(host_pointer_shares(64, SMALL - 64));
    assert_false(host_pointer_shares(32, SMALL));
    assert_false(host_pointer_shares(0, SMALL - 32));
    assert_int_equal(bytes_seen_in_new(CL_MEM_ALLOC_HOST_PTR, SMALL), SMALL);
}

static void the_drivers_own_memory_is_no_host_pointer(void **state)
{
    (void)state;
    cl_mem buffer = new_buffer(CL_MEM_ALLOC_HOST_PTR, SMALL, NULL);
    unsigned char *bytes = map(buffer, MAP_BOTH, SMALL);
    cl_int error = 0;
    assert_null(clCreateBuffer(rig.context, CL_MEM_USE_HOST_PTR, 64, bytes + 64, &error));
    assert_int_equal(error, CL_INVALID_HOST_PTR);
    unmap(buffer, bytes);
}

static void allocated_memory_has_a_shadow_at_a_fixed_address(void **state)
{
    (void)state;
    cl_bool unified = 0;
    OK(clGetDeviceInfo(rig.device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL));
    assert_int_equal(unified, model_among("shadow "));

    cl_mem buffer = new_buffer(CL_MEM_ALLOC_HOST_PTR, 8 * MIB, NULL);
    unsigned char *first = map(buffer, MAP_BOTH, SMALL);
    unmap(buffer, first);
    assert_ptr_equal(map(buffer, MAP_BOTH, SMALL), first);
    unmap(buffer, first);
    assert_int_equal(bytes_seen_while_mapped(buffer, 8 * MIB), 0);
}

static void nv_buffers_share_when_located_on_the_host(void **state)
{
    (void)state;
    assert_null(clGetExtensionFunctionAddress("clCreateBufferNV"));
    cl_mem (*create)(cl_context, cl_mem_flags, cl_bitfield, size_t, void *, cl_int *) =
        clGetExtensionFunctionAddressForPlatform(rig.platform, "clCreateBufferNV");
    for (cl_bitfield on_host = 0; on_host <= 1; on_host++) {
        cl_mem buffer = keep(create(rig.context, 0, on_host, SMALL, NULL, NULL));
        assert_int_equal(bytes_seen_while_mapped(buffer, SMALL), on_host ? SMALL : 0);
    }
    cl_int error = 0;
    assert_null(create(rig.context, CL_MEM_USE_HOST_PTR, 1, SMALL, new_pages(SMALL), &error));
    assert_int_equal(error, CL_INVALID_VALUE);
}

const struct rule sharing_rules[] = {
    RULE(the_protocol_gives_right_bytes, WORKING),
    RULE(a_host_pointer_is_copied_though_map_returns_it, "mali shadow discrete "),
    RULE(only_the_first_kernel_sees_unmapped_writes, "mali "),
    RULE(the_map_address_moves_and_the_old_one_dies, "mali "),
    RULE(without_upkeep_only_what_overflows_the_cache_is_seen, "mali "),
    RULE(a_write_through_a_read_mapping_is_lost, "mali shadow discrete "),
    RULE(only_whole_lines_are_shared, "intel vivante "),
    RULE(the_drivers_own_memory_is_no_host_pointer, "intel "),
    RULE(allocated_memory_has_a_shadow_at_a_fixed_address, "shadow discrete "),
    RULE(nv_buffers_share_when_located_on_the_host, "discrete "),
    {.models = NULL},
};
