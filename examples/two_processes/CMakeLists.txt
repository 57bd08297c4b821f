add_executable(example-two-processes main.c)
zcbuf_add_kernels(example-two-processes square_kernels kernels.cl)
