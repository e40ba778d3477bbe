find_package(CLI11 REQUIRED)
find_package(mimalloc REQUIRED)
pkg_check_modules(libedit REQUIRED IMPORTED_TARGET libedit)
target_link_libraries(tarn_app PRIVATE CLI11::CLI11 PkgConfig::libedit PkgConfig::utf8proc)

# CLI11 runs once, and optimizing it takes longer than anything else in the build.
set_property(SOURCE src/app/command_line.cpp PROPERTY COMPILE_OPTIONS -O1)

add_executable(tarn src/app/main.cpp)
# A sanitizer brings its own allocator, and its own order of libraries.
if(NOT TARN_SANITIZE)
  target_link_libraries(tarn_app PRIVATE mimalloc)
  # The loader looks for each symbol in one library after another, and there are some 180. To have
  # first those in which most are found saves a quarter of the start.
  target_link_options(tarn PRIVATE -L${CMAKE_PREFIX_PATH}/lib -lstdc++ -lc -lgrpc -lprotobuf)
endif()
target_link_libraries(tarn PRIVATE tarn_app)
