# The Debian package, which scripts/deb.sh builds.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
# CPack before 3.19 ignores the script, and its package works all the same.
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebStaging.cmake)
set(CPACK_ZCBUF_STRIP ${CMAKE_STRIP})
set(CPACK_PACKAGE_CONTACT "The zcbuf authors" CACHE STRING "The maintainer that a package names")
set(CPACK_PACKAGE_DESCRIPTION
"zcbuf shares memory between the CPU and the GPU where sharing is faster, and
copies it where copying is. This package has the shared and static libraries,
their headers, and the zcbuf command, which finds the copies in any program.")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are opened at run time. A vendor may ship its own loaders, which Debian's would replace.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libunwind8)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ocl-icd-libopencl1 | libopencl1, libvulkan1, libze1")

# The packages of programs that link libzcbuf take their dependency from shlibs.
set(control ${PROJECT_BINARY_DIR}/package)
get_target_property(soversion zcbuf SOVERSION)
file(WRITE ${control}/shlibs "libzcbuf ${soversion} zcbuf (>= ${PROJECT_VERSION})\n")
# Older versions of CPack write no script that runs ldconfig.
file(WRITE ${control}/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${control}/shlibs ${control}/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

include(CPack)
