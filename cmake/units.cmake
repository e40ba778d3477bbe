# tarn_group_sources(TARGET) has the sources of each directory compiled a few at a time, as one
# translation unit. Most of a file's time goes to templates that its neighbours use too, so this
# nearly halves a clean build. In return, no two of them may have a private name in common.
#
# A source with options of its own is compiled alone, and so is one that Highway includes again.
set(most_sources_in_unit 10)

function(tarn_group_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP
                        UNITY_BUILD_RELOCATABLE ON)
  get_target_property(sources ${target} SOURCES)
  list(TRANSFORM sources REPLACE "/[^/]+$" "" OUTPUT_VARIABLE directories)
  list(REMOVE_DUPLICATES directories)
  foreach(directory ${directories})
    file(GLOB neighbours ${directory}/*.cpp)
    list(LENGTH neighbours count)
    math(EXPR units "(${count} + ${most_sources_in_unit} - 1) / ${most_sources_in_unit}")
    cmake_path(RELATIVE_PATH directory OUTPUT_VARIABLE name)
    string(MAKE_C_IDENTIFIER ${name} name)
    set(position 0)
    foreach(source ${neighbours})
      math(EXPR unit "${position} * ${units} / ${count}")
      math(EXPR position "${position} + 1")
      file(STRINGS ${source} is_for_highway REGEX "^#define HWY_TARGET_INCLUDE")
      if(NOT is_for_highway)
        set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${name}_${unit})
      endif()
    endforeach()
  endforeach()
endfunction()
