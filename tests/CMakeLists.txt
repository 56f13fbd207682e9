# The suites that need only the binary. Those that need servers, a browser or Spark are run by ./dev.

find_package(Catch2 REQUIRED)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE logmill_core Catch2::Catch2WithMain)
# The product's code is optimised in any case, and compiling the tests takes longer than running them.
target_compile_options(unit_tests PRIVATE $<IF:$<CONFIG:Release>,-O1,-O0>)
target_precompile_headers(unit_tests PRIVATE <catch2/catch.hpp> <algorithm> <filesystem> <functional> <map> <memory>
                          <mutex> <optional> <span> <string> <vector>)
build_by_folder(unit_tests ${unit_sources})
add_test(NAME unit COMMAND unit_tests)

set(environment LOGMILL=${PROJECT_BINARY_DIR}/logmill XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache)
if(LOGMILL_SANITIZE)
  # A report must not pass for one of logmill's own exit codes.
  list(APPEND environment LOGMILL_SANITIZED=1 ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
       TSAN_OPTIONS=exitcode=99:halt_on_error=1)
endif()

# Each file is a test of its own, so that they run side by side and can be picked by name.
function(add_python_test file)
  cmake_path(REMOVE_EXTENSION file OUTPUT_VARIABLE name)
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900)
endfunction()

file(GLOB case_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cases/*.txt)
if(LOGMILL_SANITIZE)
  list(REMOVE_ITEM case_files cases/memory.txt)
endif()
foreach(file IN LISTS case_files)
  add_python_test(${file} tests/cases/run.py ${PROJECT_BINARY_DIR}/logmill tests/${file})
endforeach()

file(GLOB suite_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.py)
list(FILTER suite_files EXCLUDE REGEX "^(browser|duckdb|install|servers|spark)/")
foreach(file IN LISTS suite_files)
  add_python_test(${file} -m unittest tests/${file})
endforeach()

# These suites make threads share work, so `.ci/run` runs them under TSan too.
if(LOGMILL_SANITIZE MATCHES thread)
  add_test(NAME unit/threads COMMAND unit_tests --filenames-as-tags
           "[#aggregate_test],[#ahead_stream_test],[#result_test],[#run_test]")
  set_tests_properties(unit/threads PROPERTIES ENVIRONMENT "${environment}")
  set_tests_properties(
    unit/threads cases/follow cases/input cases/skipping cases/state faults/test_changing_files faults/test_pipes faults/test_signals
    property/test_damaged_input property/test_explain property/test_index property/test_jobs property/test_many_cores
    property/test_incidents property/test_multi_line_formats property/test_patterns property/test_queries property/test_series
    property/test_visits report/test_page
    PROPERTIES LABELS threaded)
endif()
