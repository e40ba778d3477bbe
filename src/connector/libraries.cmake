find_package(roaring REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
target_link_libraries(tarn_connector PRIVATE PkgConfig::xxhash roaring::roaring)
