pkg_check_modules(asio REQUIRED IMPORTED_TARGET asio)
target_link_libraries(tarn_server PRIVATE PkgConfig::asio)
