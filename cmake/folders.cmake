# tarn_folder(NAME [DEPENDENCY...]) makes the library tarn_NAME from src/NAME, and the test program
# NAME_test from tests/unit/NAME. Outside libraries are named in a libraries.cmake there.
function(tarn_folder name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  list(TRANSFORM ARGN PREPEND tarn_ OUTPUT_VARIABLE dependencies)
  add_library(tarn_${name} STATIC ${sources})
  target_include_directories(tarn_${name} PUBLIC src)
  target_link_libraries(tarn_${name} PUBLIC ${dependencies})
  tarn_group_sources(tarn_${name})

  file(GLOB_RECURSE tests CONFIGURE_DEPENDS tests/unit/${name}/*.cpp)
  if(tests)
    add_executable(${name}_test ${tests})
    # Tests are small and their macros are slow to optimize.
    target_compile_options(${name}_test PRIVATE -O1)
    target_include_directories(${name}_test PRIVATE tests/unit)
    target_link_libraries(${name}_test PRIVATE tarn_${name} GTest::gmock GTest::gtest_main)
    tarn_group_sources(${name}_test)
    add_dependencies(unit_tests ${name}_test)
  endif()

  file(GLOB libraries CONFIGURE_DEPENDS src/${name}/libraries.cmake tests/unit/${name}/libraries.cmake)
  foreach(file ${libraries})
    include(${file})
  endforeach()
endfunction()

add_custom_target(unit_tests)
