pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
target_link_libraries(tarn_sql PRIVATE PkgConfig::utf8proc)
