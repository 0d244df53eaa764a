# What `make install` puts into a prefix. The result can be moved, and needs nothing from here.
install(TARGETS muster DESTINATION bin)
foreach(link IN LISTS MUSTER_LINKS)
    install(PROGRAMS "${PROJECT_BINARY_DIR}/${link}" DESTINATION bin)
endforeach()
install(FILES README.md LICENSE DESTINATION share/doc/muster)
install(DIRECTORY docs examples DESTINATION share/doc/muster)
install(CODE "
    execute_process(RESULT_VARIABLE status COMMAND \"${PROJECT_SOURCE_DIR}/packaging/finish-install\"
        \"${PROJECT_BINARY_DIR}/muster\" \"${MUSTER_DEPS}\" \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\"
        ${loaded_libmicrohttpd_LIBDIR}/libmicrohttpd.so.12)
    if(status)
        message(FATAL_ERROR \"packaging/finish-install failed\")
    endif()")
