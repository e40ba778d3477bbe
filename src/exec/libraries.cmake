find_package(hwy REQUIRED)
target_link_libraries(tarn_exec PRIVATE hwy::hwy_contrib)
