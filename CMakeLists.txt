cmake_minimum_required(VERSION 3.20)
project(logmill VERSION 0.3.0 DESCRIPTION "Fast, exact answers to questions about logs" LANGUAGES CXX)

option(LOGMILL_STATIC "Link a fully static binary (needs apt, to fetch two libraries' sources)" OFF)
option(LOGMILL_WERROR "Treat warnings as errors" OFF)
option(LOGMILL_FUZZ "Build the libFuzzer programs (needs clang)" OFF)
option(BUILD_TESTING "Build the unit tests and register every suite with CTest" ON)
set(LOGMILL_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

include(cmake/compiler.cmake)
include(cmake/libraries.cmake)
include(cmake/unity.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/cli/main\\.cpp$")

# This code runs once for a command or a file, and not for each line or row, so it is only lightly optimised.
set(once_sources ${sources})
list(FILTER once_sources INCLUDE REGEX "/src/(cli|report|commands|present|store|query|plan)/")
list(FILTER once_sources EXCLUDE REGEX "/src/(store/groups|plan/group_key)\\.cpp$")
list(REMOVE_ITEM sources ${once_sources})
add_library(logmill_once OBJECT ${once_sources})
target_compile_options(logmill_once PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_definitions(logmill_once PRIVATE LOGMILL_VERSION="${PROJECT_VERSION}")

add_library(logmill_core STATIC ${sources} $<TARGET_OBJECTS:logmill_once>)
foreach(target logmill_core logmill_once)
  target_include_directories(${target} PUBLIC src)
  target_link_libraries(${target} PUBLIC logmill_libraries)
  target_precompile_headers(${target} PRIVATE <algorithm> <array> <atomic> <bitset> <charconv> <chrono>
                            <condition_variable> <deque> <filesystem> <functional> <map> <memory> <mutex> <optional>
                            <set> <span> <string> <thread> <unordered_map> <unordered_set> <variant> <vector>
                            <absl/time/time.h>)
endforeach()
build_by_folder(logmill_once ${once_sources})
build_by_folder(logmill_core ${sources})
# Highway includes this file again for each instruction set.
set_property(SOURCE src/simd/vector.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
include(cmake/report.cmake)
include(cmake/user_agents.cmake)

add_executable(logmill src/cli/main.cpp)
target_link_libraries(logmill PRIVATE logmill_core)
include(cmake/install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
if(BUILD_TESTING OR LOGMILL_FUZZ)
  include(cmake/fuzzers.cmake)
endif()
