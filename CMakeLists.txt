cmake_minimum_required(VERSION 3.18)
project(muster VERSION 0.1.0 LANGUAGES C)

set(MUSTER_DEPS "${PROJECT_SOURCE_DIR}/.deps" CACHE PATH "Where scripts/setup puts what it fetches")
set(MUSTER_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
option(MUSTER_WERROR "Treat warnings as errors" OFF)
option(MUSTER_TESTS "Build the tests" OFF)
option(MUSTER_FUZZ "Link the fuzz targets with libFuzzer" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE MUSTER_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat -Wformat-security -Wvla
    -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wno-missing-field-initializers
    -Wno-overlength-strings $<$<BOOL:${MUSTER_WERROR}>:-Werror>)
if(MUSTER_SANITIZE)
    add_compile_options(-fsanitize=${MUSTER_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${MUSTER_SANITIZE})
endif()

include(cmake/Dependencies.cmake)
include(cmake/Embed.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
list(REMOVE_ITEM sources "${PROJECT_SOURCE_DIR}/src/cli/main.c" "${PROJECT_SOURCE_DIR}/src/recorder/main.c")
embed_assets(assets.c)

# Stored rollups hold these files' judgements of runs, and go unused once one of them changes.
set(judgements src/measure/cover.c src/measure/gpu_touch.c src/measure/sources.c src/model/gpu_catalogue.c
    src/query/gpu_function.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${judgements})
foreach(path IN LISTS judgements)
    file(READ "${path}" text)
    string(MD5 checksum "${checksum}${text}")
endforeach()
set_source_files_properties(src/query/rollup.c PROPERTIES COMPILE_DEFINITIONS JUDGEMENTS_CHECKSUM="${checksum}")

# Everything but main(), so that the tests can link it.
add_library(muster_core STATIC ${sources} assets.c)
target_include_directories(muster_core PUBLIC src)
target_link_libraries(muster_core PUBLIC muster_dependencies)

add_executable(muster src/cli/main.c)
target_link_libraries(muster PRIVATE muster_core)

# The recorder gets the archive without its libraries, so it links only while it needs none of them.
add_executable(muster-record src/recorder/main.c)
target_include_directories(muster-record PRIVATE src)
target_link_libraries(muster-record PRIVATE "$<TARGET_FILE:muster_core>" ${CMAKE_DL_LIBS} m)
set_target_properties(muster-record PROPERTIES SKIP_BUILD_RPATH ON INSTALL_RPATH ""
    LINK_DEPENDS "$<TARGET_FILE:muster_core>")
add_dependencies(muster-record muster_core)
add_dependencies(muster muster-record)

# Other names under which muster takes the command lines of the tools that it replaces.
set(MUSTER_LINKS eacctview fly fly.py)
foreach(link IN LISTS MUSTER_LINKS)
    file(CREATE_LINK muster "${PROJECT_BINARY_DIR}/${link}" SYMBOLIC)
endforeach()

include(cmake/Install.cmake)

if(MUSTER_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
