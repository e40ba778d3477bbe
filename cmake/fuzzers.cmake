# Each tests/fuzz/NAME_fuzzer.cpp is a libFuzzer program. The target `fuzzers` is for the sanitized
# build; the other one has them only so that lint knows how they are compiled.
add_library(fuzz_support OBJECT EXCLUDE_FROM_ALL tests/fuzz/support.cpp)
target_link_libraries(fuzz_support PUBLIC tarn_format tarn_sql)
add_custom_target(fuzzers)

file(GLOB sources CONFIGURE_DEPENDS tests/fuzz/*_fuzzer.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE fuzz_support)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${name})
endforeach()

if(TARN_SANITIZE STREQUAL address)
  # What -fsanitize=fuzzer-no-link does, in a form that the precompiled header allows.
  set(coverage -fsanitize-coverage=inline-8bit-counters,indirect-calls,trace-cmp,pc-table)
  target_compile_options(tarn_format PRIVATE ${coverage})
  target_compile_options(tarn_sql PRIVATE ${coverage})
  foreach(folder base bridge expr format function io sql vector)
    target_compile_options(tarn_${folder} PRIVATE -fsanitize=undefined)
  endforeach()
endif()
