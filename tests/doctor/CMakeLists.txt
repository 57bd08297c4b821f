if(NOT TARGET zcbuf_command)
  return()
endif()

add_executable(test_doctor_logic test_logic.c)
target_link_libraries(test_doctor_logic PRIVATE zcbuf_objects cmocka::cmocka)
if(ZCBUF_OPENCL_INCLUDE)
  target_compile_definitions(test_doctor_logic PRIVATE ZCB_HAVE_OPENCL)
endif()
add_test(NAME doctor-logic COMMAND test_doctor_logic)

# The doctor runs itself again, which an emulator cannot do without help from the kernel.
if(CMAKE_CROSSCOMPILING)
  add_test(NAME doctor-command COMMAND sh -c "echo 'skipped: it cannot be emulated'; exit 77")
  set_tests_properties(doctor-command PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

add_library(doctor_report STATIC report.c)
target_link_libraries(doctor_report PUBLIC cli_invoke zcbuf)

add_executable(test_doctor_verdicts test_verdicts.c)
target_link_libraries(test_doctor_verdicts PRIVATE doctor_report)
zcbuf_add_runtime_test(NAME doctor-verdicts COMMAND test_doctor_verdicts
  RUNTIMES pocl pocl-remote pocl-usm nvidia-cuda nvidia-opencl
           standin-cuda-discrete standin-cuda-tx2 standin-cuda-orin standin-cuda-thor
           standin-opencl-mali-r14 standin-opencl-mali-unlisted standin-opencl-mali-g610
           standin-opencl-mali-no-loader standin-opencl-intel standin-opencl-vivante
           standin-opencl-mali-coherent standin-opencl-shadow standin-opencl-discrete
           standin-level-zero-integrated standin-level-zero-discrete-old)

add_executable(test_doctor_dma_bufs test_dma_bufs.c)
target_link_libraries(test_doctor_dma_bufs PRIVATE doctor_report)
add_dependencies(test_doctor_dma_bufs standin_kernel)
zcbuf_add_runtime_test(NAME doctor-dma-bufs COMMAND test_doctor_dma_bufs
  RUNTIMES standin-opencl-mali-r14 standin-opencl-mali-unlisted standin-opencl-mali-g310
           standin-opencl-intel standin-cuda-discrete standin-cuda-orin standin-cuda-thor)

if(ZCBUF_VULKAN_INCLUDE)
  zcbuf_add_runtime_test(NAME doctor-verdicts COMMAND test_doctor_verdicts
    RUNTIMES lavapipe standin-vulkan-noncoherent standin-vulkan-snooping standin-vulkan-discrete
             standin-vulkan-plain)
  zcbuf_add_runtime_test(NAME doctor-dma-bufs COMMAND test_doctor_dma_bufs
    RUNTIMES standin-vulkan-noncoherent standin-vulkan-plain)
endif()

add_executable(test_doctor_imports test_imports.c)
target_link_libraries(test_doctor_imports PRIVATE zcbuf cmocka::cmocka)
zcbuf_add_runtime_test(NAME doctor-imports COMMAND test_doctor_imports
  RUNTIMES pocl nvidia-cuda nvidia-opencl standin-cuda-orin
           standin-opencl-intel standin-opencl-shadow standin-opencl-mali-g610)

if(NOT ZCBUF_OPENCL_INCLUDE)
  return()
endif()

add_executable(test_doctor_heaps test_heaps.c)
target_link_libraries(test_doctor_heaps PRIVATE doctor_report)
add_dependencies(test_doctor_heaps standin_kernel)
zcbuf_add_runtime_test(NAME doctor-heaps COMMAND test_doctor_heaps RUNTIMES standin-opencl-shadow)

add_executable(test_doctor_api test_api.c)
target_include_directories(test_doctor_api SYSTEM PRIVATE ${ZCBUF_OPENCL_INCLUDE})
target_link_libraries(test_doctor_api PRIVATE doctor_report standin_opencl_control)
zcbuf_add_runtime_test(NAME doctor-api COMMAND test_doctor_api RUNTIMES standin-opencl-intel)

add_executable(test_doctor_installation test_installation.c)
target_link_libraries(test_doctor_installation PRIVATE doctor_report)
add_test(NAME doctor-installation COMMAND test_doctor_installation)

add_library(doctor_unruly_driver MODULE unruly_driver.c)
set_target_properties(doctor_unruly_driver PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_executable(test_doctor_trouble test_trouble.c)
target_compile_definitions(test_doctor_trouble PRIVATE
  UNRULY_DRIVER="$<TARGET_FILE:doctor_unruly_driver>")
target_link_libraries(test_doctor_trouble PRIVATE doctor_report)
add_dependencies(test_doctor_trouble doctor_unruly_driver)
zcbuf_add_runtime_test(NAME doctor-trouble COMMAND test_doctor_trouble
  RUNTIMES standin-opencl-crash standin-opencl-hang)
