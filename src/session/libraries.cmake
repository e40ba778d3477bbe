set_property(SOURCE src/session/version.cpp PROPERTY COMPILE_DEFINITIONS TARN_VERSION="${PROJECT_VERSION}")
find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
target_link_libraries(tarn_session PRIVATE nlohmann_json::nlohmann_json simdutf::simdutf spdlog::spdlog)
