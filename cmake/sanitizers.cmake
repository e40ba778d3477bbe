# TARN_SANITIZE is "address", for ASan and UBSan, or "thread", or empty.
if(NOT TARN_SANITIZE)
  return()
endif()

# Abseil's library is built without sanitizers, and its headers must lay types out as it does.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -DNDEBUG -DNDEBUG_SANITIZER -march=x86-64-v2 \
-pthread -D_GLIBCXX_ASSERTIONS -fsanitize=${TARN_SANITIZE}")

if(TARN_SANITIZE STREQUAL address)
  # UBSan's checks of every pointer double the time of a build. fuzzers.cmake turns them on for the
  # folders that take users' bytes apart.
  string(APPEND CMAKE_CXX_FLAGS_RELEASE
         ",undefined -fno-sanitize=null,alignment,object-size,pointer-overflow,function")
endif()
