if(ZCBUF_HAS_SYCL)
  zcbuf_add_sycl_program(example-sycl gray.cpp -O2)
endif()
