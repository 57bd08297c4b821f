target_sources(zcbuf_tracer PRIVATE ranges.c)
