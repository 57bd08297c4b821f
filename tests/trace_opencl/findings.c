/* What the report makes of whole programs. Each case needs a certain kind of driver. */
#include "tests/trace_opencl/cases.h"

static void assert_finding_count(const json_t *report, size_t count)
{
    assert_int_equal(json_array_size(array_at(report, "findings")), count);
}

CASE(fresh_import)
{
    const json_t *report = play("fresh-import", NULL);
    const json_t *finding = assert_finding(report, "untouched-pages");
    assert_marked(finding, "stories.c", "import");
    assert_int_equal(number_at(finding, "bytes"), FRAME);
    assert_finding_count(report, 1);
    assert_clean(play("fresh-import", "mended"));
}

CASE(imported_vector_on_an_old_driver)
{
    const json_t *report = play("imported-vector", NULL);
    const json_t *flushes = assert_finding(report, "flush-per-kernel");
    assert_marked(flushes, "stories.c", "flush");
    assert_int_equal(number_at(flushes, "count"), FRAMES * PASSES);
    assert_marked(assert_finding(report, "forbidden-call"), "stories.c", "map");
    assert_finding_count(report, 2);
    assert_clean(play("imported-vector", "mended"));
}

CASE(imported_vector_on_a_new_driver)
{
    const json_t *report = play("imported-vector", NULL);
    assert_finding(report, "flush-per-kernel");
    assert_finding_count(report, 1);
}

CASE(video)
{
    const json_t *report = play("video", NULL);
    assert_totals(report, FRAMES * (FRAME + BLOCK), FRAMES * BLOCK);
    assert_int_equal(SITE_SUM(report, "count", .action = "import", .flag = "failed"), 1);
    assert_string_equal(text_at(assert_finding(report, "explicit-copy"), "evidence"), "observed");
    assert_finding(report, "blocking-calls");
    const json_t *findings = array_at(report, "findings");
    size_t upload = 0;
    while (number_at(json_array_get(findings, upload), "bytes") != (double)(FRAMES * FRAME))
        upload++;
    assert_marked(json_array_get(findings, upload), "stories.c", "upload");
    assert_clean(play("video", "mended"));
}

CASE(misaligned)
{
    const json_t *report = play("misaligned", NULL);
    assert_site_is(assert_finding(report, "misaligned"), "rig.c", 0);
    assert_totals(report, FRAME, FRAMES * FRAME);
    assert_clean(play("misaligned", "mended"));
}

CASE(buffer_per_frame)
{
    const json_t *report = play("buffer-per-frame", NULL);
    const json_t *finding = assert_finding(report, "allocation-per-frame");
    assert_marked(finding, "stories.c", "allocate");
    assert_int_equal(number_at(finding, "count"), FRAMES);
    assert_finding_count(report, 1);
    assert_clean(play("buffer-per-frame", "mended"));
}

CASE(maps_copy)
{
    const json_t *report = play("maps", NULL);
    assert_totals(report, FRAMES * FRAME, FRAMES * BLOCK);
    assert_string_equal(text_at(assert_finding(report, "hidden-copy"), "evidence"), "inferred");
    assert_null(finding_of(report, "explicit-copy"));
}

CASE(maps_share)
{
    const json_t *report = play("maps", NULL);
    assert_bytes(report, FRAMES * FRAME, .action = "hand_to_device", .verdict = "shared");
    assert_totals(report, 0, 0);
    assert_clean(report);
}

CASE(host_pointers_copy)
{
    const json_t *report = play("host-pointer", NULL);
    assert_totals(report, BLOCK + 902, 1001 + 30 + 103);
    assert_finding(report, "hidden-copy");
}

CASE(trust_in_a_shadow)
{
    assert_finding(play("trusting", NULL), "never-mapped");
    assert_contains(played->out, "stale");
    assert_int_equal(total_of(played->json, "kernels"), FRAMES);
    assert_finding(play("trusting-once", NULL), "never-mapped");
    assert_null(finding_of(play("trusting", "mended"), "never-mapped"));
}

CASE(trust_in_shared_memory)
{
    assert_clean(play("trusting", NULL));
    assert_contains(played->out, "fresh");
}

CASE(plug_in)
{
    const json_t *report = play("plug-in", NULL);
    const json_t *finding = assert_finding(report, "hidden-copy");
    assert_site_is(finding, "plug_in.c", 0);
    assert_int_equal(number_at(finding, "bytes"), 933120000);
    assert_int_equal(number_at(finding, "count"), CAMERA_FRAMES);
    assert_finding_count(report, 1);
    assert_contains(played->err, "memcpy");
}

CASE(library_shares)
{
    played = TRACE(0, "--fail-on-copy", "--", built("traced-with-zcbuf"));
    assert_int_equal(printed("to-gpu") + printed("to-cpu"), 0);
    assert_totals(played->json, 0, 0);
    assert_clean(played->json);
}

CASE(library_copies)
{
    played = TRACE(0, "--", "env", "ZCBUF_POLICY=must-copy", built("traced-with-zcbuf"));
    assert_int_equal(printed("to-gpu"), FRAMES * FRAME);
    assert_totals(played->json, printed("to-gpu"), printed("to-cpu"));
    assert_null(finding_of(played->json, "pageable-transfer"));
}

const struct CMUnitTest finding_cases[] = {
    cmocka_unit_test(fresh_import),
    cmocka_unit_test(imported_vector_on_an_old_driver),
    cmocka_unit_test(imported_vector_on_a_new_driver),
    cmocka_unit_test(video),
    cmocka_unit_test(misaligned),
    cmocka_unit_test(buffer_per_frame),
    cmocka_unit_test(maps_copy),
    cmocka_unit_test(maps_share),
    cmocka_unit_test(host_pointers_copy),
    cmocka_unit_test(trust_in_a_shadow),
    cmocka_unit_test(trust_in_shared_memory),
    cmocka_unit_test(plug_in),
    cmocka_unit_test(library_shares),
    cmocka_unit_test(library_copies),
    {0},
};
