# Cross-builds with Debian's or Ubuntu's gcc-aarch64-linux-gnu, and runs the tests under qemu-user.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)

# Where scripts/aarch64-libraries.sh puts cmocka and Jansson.
set(cache "$ENV{XDG_CACHE_HOME}")
if(NOT cache)
  set(cache "$ENV{HOME}/.cache")
endif()
set(CMAKE_FIND_ROOT_PATH "${cache}/zcbuf-tests/aarch64")
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
# The OpenCL and CUDA headers are the same for every processor, so the host's serve.
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE BOTH)

# The Cortex-A53 has only ARMv8.0, so a newer instruction that slips in is caught.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -cpu cortex-a53 -L "${cache}/zcbuf-tests/aarch64")
