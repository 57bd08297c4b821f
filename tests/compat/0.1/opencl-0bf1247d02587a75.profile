zcbuf-profile 1
# Made by `zcbuf tune`. fixed: ns a frame; spread: thousandths; the rest: ns a MiB.
api opencl
device Stand-in discrete GPU
driver 580.0; OpenCL 3.0 CUDA
layers
kernel any
verdict opencl.nv_host shared
costs opencl.nv_host fixed 53755 cpu_write 39241 cpu_read 79971 gpu_read 75223 gpu_write 149111 gpu_pass 114514 cold 435341 spread 278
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
costs opencl.mirror fixed 48540 cpu_write 84149 cpu_read 73340 gpu_read 221371 gpu_write 298016 gpu_pass 117329 cold 1758436 spread 145
end
