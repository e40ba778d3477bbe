cmake_minimum_required(VERSION 3.30)
project(tarn VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_COMPILER_LAUNCHER ccache)
set(CMAKE_LINKER_TYPE LLD)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
set(CMAKE_BUILD_RPATH ${CMAKE_PREFIX_PATH}/lib)

# x86-64-v2 is the floor; wider SIMD is chosen at run time through Highway. Left alone, Clang
# would also tune for the oldest such processors, with rotations that are slow on today's.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG -march=x86-64-v2 -mtune=generic -pthread")
include(cmake/sanitizers.cmake)
add_compile_options(-Wall -Wextra -Werror -Wno-missing-designated-field-initializers)

include(cmake/units.cmake)
include(cmake/folders.cmake)
include(cmake/precompiled_header.cmake)

find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(GTest REQUIRED)

# The layering: each folder of src/ and the folders directly below it.
tarn_folder(base)
tarn_folder(sql base)
tarn_folder(vector base)
tarn_folder(function vector)
tarn_folder(expr function)
tarn_folder(bridge vector)
tarn_folder(io bridge)
tarn_folder(format io expr)
tarn_folder(meta base)
tarn_folder(catalog expr meta)
tarn_folder(connector catalog format)
tarn_folder(access meta bridge)
tarn_folder(plan catalog)
tarn_folder(planner sql plan access)
tarn_folder(exec plan io)
tarn_folder(cluster exec)
tarn_folder(session planner cluster)
tarn_folder(server session)
tarn_folder(app server connector)

include(cmake/fuzzers.cmake)

add_library(failing_disk MODULE EXCLUDE_FROM_ALL tests/tables/failing_disk.cpp)
# A shared library cannot use the precompiled header.
set_property(TARGET failing_disk PROPERTY COMPILE_OPTIONS -Wall -Wextra -Werror)
add_dependencies(unit_tests failing_disk)
