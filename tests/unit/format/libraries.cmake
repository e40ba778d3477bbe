find_package(Snappy REQUIRED)
target_link_libraries(format_test PRIVATE Snappy::snappy)
