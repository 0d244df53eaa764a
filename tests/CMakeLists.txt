# Every file is a test of its own:
#   unit/NAME_test.c        cmocka, linked with all but main()
#   fuzz/NAME_fuzz.c        a fuzz target, on the inputs that were kept
#   cli/NAME.bats           the real program, on files and stand-ins
#   cluster/slurm_NAME.bats on real Slurm, once for each release
#   cluster/NAME.bats       on another real scheduler
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB units CONFIGURE_DEPENDS unit/*_test.c)
foreach(source IN LISTS units)
    get_filename_component(name "${source}" NAME_WE)
    add_executable(${name} "${source}")
    target_include_directories(${name} PRIVATE support)
    target_link_libraries(${name} PRIVATE muster_core PkgConfig::cmocka)
    add_test(NAME unit/${name} COMMAND ${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
endforeach()

add_subdirectory(fuzz)

function(add_bats_test name script)
    add_test(NAME ${name} COMMAND bats --print-output-on-failure "${script}")
    set(environment "MUSTER_BUILD=${PROJECT_BINARY_DIR}" "MUSTER_SANITIZE=${MUSTER_SANITIZE}"
        "MUSTER_DUCKDB=${DUCKDB_LIBRARY}" ${ARGN})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
endfunction()

# The slowest come first, so that the others fill the time in which they wait.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" cluster/*.bats cli/*.bats)
foreach(script IN LISTS scripts)
    string(REGEX REPLACE "\\.bats$" "" name "${script}")
    set(path "${CMAKE_CURRENT_SOURCE_DIR}/${script}")
    if(name MATCHES "^cluster/slurm_")
        add_bats_test(${name}/22.05 "${path}" TESTBED_RELEASE=bookworm)
        add_bats_test(${name}/24.11 "${path}" TESTBED_RELEASE=trixie)
        set_tests_properties(${name}/22.05 ${name}/24.11 PROPERTIES COST 100)
    else()
        add_bats_test(${name} "${path}")
    endif()
endforeach()
