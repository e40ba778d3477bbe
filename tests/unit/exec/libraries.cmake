# The scan framework is also tested from SQL, which takes a whole engine.
target_link_libraries(exec_test PRIVATE tarn_session)
