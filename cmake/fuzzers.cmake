# One program for each tests/fuzz/NAME_fuzzer.cpp. With LOGMILL_FUZZ it is a libFuzzer program. Otherwise it only replays
# the fuzzer's seeds, which is a test in the build that has AddressSanitizer.

if(LOGMILL_FUZZ AND NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "LOGMILL_FUZZ needs clang: configure with -DCMAKE_CXX_COMPILER=clang++.")
endif()

add_library(replay_seeds OBJECT EXCLUDE_FROM_ALL tests/fuzz/replay.cpp)
file(GLOB fuzzer_sources CONFIGURE_DEPENDS tests/fuzz/*_fuzzer.cpp)
foreach(source IN LISTS fuzzer_sources)
  cmake_path(GET source STEM fuzzer)
  add_executable(${fuzzer} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${fuzzer} PRIVATE logmill_core)
  # tests/fuzz/harness.h replaces the functions that would open the files which an input names.
  target_link_options(${fuzzer} PRIVATE LINKER:--allow-multiple-definition)
  if(LOGMILL_FUZZ)
    target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
    continue()
  endif()
  target_link_libraries(${fuzzer} PRIVATE replay_seeds)
  if(LOGMILL_SANITIZE MATCHES address)
    string(REPLACE _fuzzer "" name ${fuzzer})
    set_target_properties(${fuzzer} PROPERTIES EXCLUDE_FROM_ALL OFF)
    add_test(NAME fuzz/${name} COMMAND ${fuzzer} ${PROJECT_SOURCE_DIR}/tests/fuzz/seeds/${name})
  endif()
endforeach()
