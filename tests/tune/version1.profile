zcbuf-profile 1
# A sample of format 1, with made-up costs. Later versions of zcbuf must go on reading it.
api opencl
device Sample GPU%C2%AE 100%25
driver 3.0; OpenCL 3.0 v1.r32p1
layers
kernel 5.10.160-sample
verdict opencl.use_host_ptr copied
verdict opencl.alloc_host_ptr shared
costs opencl.alloc_host_ptr fixed 180000 cpu_write 131072 cpu_read 262144 gpu_read 196608 gpu_write 229376 gpu_pass 98304 cold 1048576 spread 125
verdict opencl.mirror copied
costs opencl.mirror fixed 210000 cpu_write 131072 cpu_read 262144 gpu_read 524288 gpu_write 589824 gpu_pass 98304 cold 2097152 spread 40
end
