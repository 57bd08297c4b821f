zcbuf-profile 1
# Made by `zcbuf tune`. fixed: ns a frame; spread: thousandths; the rest: ns a MiB.
api opencl
device Stand-in discrete GPU
driver 580.0; OpenCL 3.0 CUDA
layers
kernel any
verdict opencl.nv_host shared
costs opencl.nv_host fixed 54382 cpu_write 41280 cpu_read 82005 gpu_read 80906 gpu_write 196364 gpu_pass 119736 cold 391120 spread 226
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
costs opencl.mirror fixed 50709 cpu_write 86649 cpu_read 76163 gpu_read 235489 gpu_write 373602 gpu_pass 122349 cold 1238295 spread 141
end
