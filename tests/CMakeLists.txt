# Every file is a test of its own:
#   unit/NAME_test.c        cmocka, linked with all but main()
#   fuzz/NAME_fuzz.c        a fuzz target, on the inputs that were kept
#   cli/NAME.bats           the real program, on files and stand-ins
#   cluster/slurm_NAME.bats on real Slurm, once for each release
#   cluster/NAME.bats       on another real scheduler
# Each in cluster/ is also a test NAME/newest, on Debian testing, which only `ctest -C newest` runs.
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

function(add_release_test name)
    if(name MATCHES "/newest$|^shared/testing/")
        add_test(NAME ${name} CONFIGURATIONS newest COMMAND ${ARGN})
    else()
        add_test(NAME ${name} COMMAND ${ARGN})
    endif()
endfunction()

function(add_bats_test name script)
    add_release_test(${name} bats --print-output-on-failure "${script}")
    set(environment "MUSTER_BUILD=${PROJECT_BINARY_DIR}" "MUSTER_SANITIZE=${MUSTER_SANITIZE}"
        "MUSTER_DUCKDB=${DUCKDB_LIBRARY}" ${ARGN})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
endfunction()

set(slurm_releases bookworm trixie testing)
set(slurm_versions 22.05 24.11 newest)
# The sanitizers watch our code, which is the same on every release.
if(MUSTER_SANITIZE)
    list(POP_FRONT slurm_releases)
    list(POP_FRONT slurm_versions)
endif()
string(MD5 build_tag "${PROJECT_BINARY_DIR}")
string(SUBSTRING ${build_tag} 0 8 build_tag)

# One cluster of each release serves all the files that only read it.
foreach(release IN LISTS slurm_releases)
    set(shared_${release} TESTBED_RELEASE=${release} SHARED_CLUSTER=/tmp/muster-${build_tag}-${release})
    foreach(verb up down)
        add_release_test(shared/${release}/${verb} "${CMAKE_CURRENT_SOURCE_DIR}/testbed/shared.sh" ${verb})
        set_tests_properties(shared/${release}/${verb} PROPERTIES COST 200
            ENVIRONMENT "MUSTER_BUILD=${PROJECT_BINARY_DIR};MUSTER_DUCKDB=${DUCKDB_LIBRARY};${shared_${release}}")
    endforeach()
    set_tests_properties(shared/${release}/up PROPERTIES FIXTURES_SETUP ${release})
    set_tests_properties(shared/${release}/down PROPERTIES FIXTURES_CLEANUP ${release})
endforeach()

# The slowest come first, so that the others fill the time in which they wait.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" cluster/*.bats cli/*.bats)
foreach(script IN LISTS scripts)
    string(REGEX REPLACE "\\.bats$" "" name "${script}")
    set(path "${CMAKE_CURRENT_SOURCE_DIR}/${script}")
    if(NOT name MATCHES "^cluster/slurm_")
        add_bats_test(${name} "${path}")
        if(name MATCHES "^cluster/|/(dashboard|python|whatif)$")
            set_tests_properties(${name} PROPERTIES COST 100)
        endif()
        if(name MATCHES "^cluster/")
            add_bats_test(${name}/newest "${path}" TESTBED_RELEASE=testing)
        endif()
        continue()
    endif()
    file(STRINGS "${path}" borrows REGEX "cluster_borrow")
    foreach(release version IN ZIP_LISTS slurm_releases slurm_versions)
        add_bats_test(${name}/${version} "${path}" ${shared_${release}})
        set_tests_properties(${name}/${version} PROPERTIES COST 100)
        if(borrows)
            set_tests_properties(${name}/${version} PROPERTIES COST 150 FIXTURES_REQUIRED ${release})
        endif()
    endforeach()
endforeach()
