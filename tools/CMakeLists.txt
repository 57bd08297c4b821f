if(ZCBUF_COMMAND)
  add_subdirectory(cli)
endif()
