find_package(FastFloat REQUIRED)
find_package(hwy REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(re2 REQUIRED)
find_package(roaring REQUIRED)
find_package(simdjson REQUIRED)
find_package(simdutf REQUIRED)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
target_link_libraries(tarn_function PRIVATE FastFloat::fast_float hwy::hwy OpenSSL::Crypto
                      PkgConfig::utf8proc re2::re2 roaring::roaring simdjson::simdjson
                      simdutf::simdutf)
