find_package(nlohmann_json REQUIRED)
find_package(roaring REQUIRED)
find_package(simdjson REQUIRED)
find_package(simdutf REQUIRED)
pkg_check_modules(checksums REQUIRED IMPORTED_TARGET libxxhash zlib)
target_link_libraries(tarn_connector PRIVATE nlohmann_json::nlohmann_json
                      PkgConfig::checksums roaring::roaring simdjson::simdjson simdutf::simdutf)

find_package(Arrow REQUIRED)
target_link_libraries(tarn_connector PRIVATE Arrow::arrow_shared)

find_package(PostgreSQL REQUIRED)
pkg_check_modules(mariadb REQUIRED IMPORTED_TARGET libmariadb)
target_link_libraries(tarn_connector PRIVATE PostgreSQL::PostgreSQL PkgConfig::mariadb)

# The Hive metastore's client. It is generated now and not in the build, so that lint finds it.
set(interface ${CMAKE_CURRENT_LIST_DIR}/hive/metastore.thrift)
set(generated ${CMAKE_BINARY_DIR}/generated)
find_program(thrift_compiler thrift REQUIRED)
file(MAKE_DIRECTORY ${generated}/hive_api)
execute_process(COMMAND ${thrift_compiler} --gen cpp:moveable_types,no_skeleton
                        -out ${generated}/hive_api ${interface} COMMAND_ERROR_IS_FATAL ANY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${interface})
pkg_check_modules(services REQUIRED IMPORTED_TARGET thrift libcrypto)
add_library(hive_api STATIC ${generated}/hive_api/metastore_types.cpp
                            ${generated}/hive_api/Service.cpp)
target_compile_options(hive_api PRIVATE -w)
target_include_directories(hive_api SYSTEM PUBLIC ${generated})
target_link_libraries(hive_api PUBLIC PkgConfig::services)
target_link_libraries(tarn_connector PRIVATE hive_api)
