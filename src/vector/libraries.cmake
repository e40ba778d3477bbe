find_package(hwy REQUIRED)
target_link_libraries(tarn_vector PRIVATE hwy::hwy)
