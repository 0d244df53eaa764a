# What `make install` puts into a prefix. The result can be moved, and needs nothing from here.

# Linked apart: to make room for another library path in a program that it installs, CMake leaves an
# empty entry in the built one, which would then load libraries from the working directory.
add_executable(muster_installed src/cli/main.c)
target_link_libraries(muster_installed PRIVATE muster_core)
set_target_properties(muster_installed PROPERTIES
    OUTPUT_NAME muster RUNTIME_OUTPUT_DIRECTORY installed BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS muster_installed muster-record DESTINATION bin)
foreach(link IN LISTS MUSTER_LINKS)
    install(PROGRAMS "${PROJECT_BINARY_DIR}/${link}" DESTINATION bin)
endforeach()
install(FILES README.md LICENSE DESTINATION share/doc/muster)
install(DIRECTORY docs examples DESTINATION share/doc/muster)
install(CODE "
    execute_process(RESULT_VARIABLE status COMMAND \"${PROJECT_SOURCE_DIR}/packaging/finish-install\"
        \"${PROJECT_BINARY_DIR}/muster\" \"${MUSTER_DEPS}\" \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\"
        ${loaded_libmicrohttpd_LIBDIR}/libmicrohttpd.so.12 \"${DUCKDB_LIBRARY}\")
    if(status)
        message(FATAL_ERROR \"packaging/finish-install failed\")
    endif()")
