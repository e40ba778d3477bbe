find_package(FastFloat REQUIRED)
find_package(hwy REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
target_link_libraries(tarn_function PRIVATE FastFloat::fast_float hwy::hwy PkgConfig::utf8proc)
