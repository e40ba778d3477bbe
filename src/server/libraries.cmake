find_package(absl REQUIRED)
find_package(ArrowFlightSql REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(simdutf REQUIRED)
pkg_check_modules(asio REQUIRED IMPORTED_TARGET asio)
target_link_libraries(tarn_server PRIVATE nlohmann_json::nlohmann_json PkgConfig::asio
                      simdutf::simdutf)
target_link_libraries(tarn_server PRIVATE absl::status ArrowFlightSql::arrow_flight_sql_shared
                      ${grpc_library} OpenSSL::SSL)

# `./dev` writes console_files.h there. Clang has #embed from C, and warns of that.
set_property(SOURCE src/server/http/console_routes.cpp PROPERTY COMPILE_OPTIONS
             -Wno-c23-extensions -isystem${CMAKE_BINARY_DIR}/generated)

# cpp-httplib is one large header, and optimizing it further costs more time than it saves.
set_property(SOURCE src/server/http/http_protocol.cpp PROPERTY COMPILE_OPTIONS -O1)
