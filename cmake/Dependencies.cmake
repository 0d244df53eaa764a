# The libraries, as the target muster_dependencies.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(linked REQUIRED IMPORTED_TARGET glib-2.0>=2.68 jansson smartcols ncursesw yaml-0.1 zlib)
# Only their headers: they and all that they need take 20 ms to load, so they load on first use.
pkg_check_modules(loaded REQUIRED libcurl libmicrohttpd)

# scripts/setup fetches DuckDB only if none of 1.4 or later is installed. It too loads on first use.
find_path(DUCKDB_INCLUDE_DIR duckdb.h HINTS "${MUSTER_DEPS}/duckdb" NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH REQUIRED)
find_library(DUCKDB_LIBRARY duckdb HINTS "${MUSTER_DEPS}/duckdb" NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH REQUIRED)

add_library(muster_dependencies INTERFACE)
target_include_directories(muster_dependencies SYSTEM INTERFACE "${DUCKDB_INCLUDE_DIR}" ${loaded_INCLUDE_DIRS})
target_link_libraries(muster_dependencies INTERFACE PkgConfig::linked Threads::Threads ${CMAKE_DL_LIBS} m)

# A copy of the program finds its libraries in lib/ beside it, or as installed in ../lib/muster.
get_filename_component(duckdb_folder "${DUCKDB_LIBRARY}" DIRECTORY)
set(CMAKE_BUILD_RPATH "$ORIGIN/lib" "${duckdb_folder}")
set(CMAKE_INSTALL_RPATH "$ORIGIN/../lib/muster")
if(MUSTER_SANITIZE)
    # A sanitizer calls dlopen() in the program's place, where only the older kind of path holds.
    add_link_options(-Wl,--disable-new-dtags)
endif()
