pkg_check_modules(asio REQUIRED IMPORTED_TARGET asio)
target_link_libraries(cluster_test PRIVATE PkgConfig::asio)
