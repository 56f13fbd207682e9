# One libFuzzer program for each tests/fuzz/NAME_fuzzer.cpp, and the target `fuzzers` for them all.

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "LOGMILL_FUZZ needs clang: configure with -DCMAKE_CXX_COMPILER=clang++.")
endif()

add_custom_target(fuzzers)
file(GLOB fuzzer_sources CONFIGURE_DEPENDS tests/fuzz/*_fuzzer.cpp)
foreach(source IN LISTS fuzzer_sources)
  cmake_path(GET source STEM fuzzer)
  add_executable(${fuzzer} ${source})
  target_link_libraries(${fuzzer} PRIVATE logmill_core)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers ${fuzzer})
endforeach()
