# Where things are installed. The parts find each other by relative paths alone, so that an
# installation works under any prefix, and after a move.
include(GNUInstallDirs)

# The tracer and the import layer are put into other programs by the command, and belong in no
# folder that the loader searches.
set(zcbuf_layers_folder ${CMAKE_INSTALL_LIBDIR}/zcbuf)

file(RELATIVE_PATH zcbuf_bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH zcbuf_bin_to_layers
     ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/zcbuf)
