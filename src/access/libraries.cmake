target_link_libraries(tarn_access PRIVATE OpenSSL::Crypto)
