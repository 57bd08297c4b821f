zcbuf-profile 1
# Made by `zcbuf tune`. fixed: ns a frame; spread: thousandths; the rest: ns a MiB.
api opencl
device Stand-in discrete GPU
driver 580.0; OpenCL 3.0 CUDA
layers
kernel any
verdict opencl.nv_host shared
costs opencl.nv_host fixed 56793 cpu_write 37507 cpu_read 79526 gpu_read 73342 gpu_write 194045 gpu_pass 111142 cold 457113 spread 233
verdict opencl.use_host_ptr copied
verdict opencl.svm_fine unavailable
verdict opencl.alloc_host_ptr copied
verdict opencl.arm_import unavailable
verdict opencl.usm_host unavailable
verdict opencl.usm_shared unavailable
verdict opencl.svm_system unavailable
verdict opencl.svm_coarse copied
verdict opencl.arm_dma_buf unavailable
verdict opencl.external_dma_buf unavailable
verdict opencl.mirror copied
costs opencl.mirror fixed 54209 cpu_write 80986 cpu_read 69717 gpu_read 209304 gpu_write 355766 gpu_pass 119357 cold 1313469 spread 107
end
