# The interface target logmill_libraries: everything from outside that the product is built with.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

add_library(logmill_libraries INTERFACE)
target_link_libraries(logmill_libraries INTERFACE Threads::Threads)

function(use_headers header)
  string(MAKE_C_IDENTIFIER "INCLUDE_${header}" folder)
  find_path(${folder} ${header} REQUIRED)
  target_include_directories(logmill_libraries SYSTEM INTERFACE ${${folder}})
endfunction()

function(use_pkg_config)
  pkg_check_modules(LINKED REQUIRED ${ARGN})
  target_include_directories(logmill_libraries SYSTEM INTERFACE ${LINKED_INCLUDE_DIRS})
  target_compile_options(logmill_libraries INTERFACE ${LINKED_CFLAGS_OTHER})
  if(LOGMILL_STATIC)
    list(TRANSFORM LINKED_STATIC_LDFLAGS REPLACE "^-licudata$" logmill_encodings)
    target_link_libraries(logmill_libraries INTERFACE ${LINKED_STATIC_LDFLAGS})
  else()
    target_link_libraries(logmill_libraries INTERFACE ${LINKED_LDFLAGS})
  endif()
endfunction()

# Debian ships these two as shared libraries only.
function(use_archives_built_from_source)
  set(archives ${PROJECT_BINARY_DIR}/archives)
  if(NOT EXISTS ${archives}/libisal.a OR NOT EXISTS ${archives}/libsimdjson.a)
    message(STATUS "Building ISA-L and simdjson from the distribution's source packages")
    execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/build-archives.sh ${archives} ${CMAKE_CXX_COMPILER}
                    COMMAND_ERROR_IS_FATAL ANY)
  endif()
  use_headers(isa-l/igzip_lib.h)
  use_headers(simdjson.h)
  target_compile_definitions(logmill_libraries INTERFACE SIMDJSON_THREADS_ENABLED=1)
  target_link_libraries(logmill_libraries INTERFACE ${archives}/libisal.a ${archives}/libsimdjson.a)
endfunction()

use_headers(CLI/CLI.hpp)
use_headers(hwy/highway.h)
use_headers(pdqsort.h)
use_headers(xxhash.h)

# bzip2 has no pkg-config file.
use_headers(bzlib.h)
target_link_libraries(logmill_libraries INTERFACE bz2)

set(modules re2 libpcre2-8 libmaxminddb absl_strings absl_time libutf8proc icu-uc libzstd liblzma sqlite3)
if(LOGMILL_STATIC)
  include(${CMAKE_CURRENT_LIST_DIR}/encodings.cmake)
  use_pkg_config(${modules})
  use_archives_built_from_source()
  # libmaxminddb can resolve names, which logmill never asks of it and a static glibc cannot do.
  target_link_options(logmill_libraries INTERFACE LINKER:--wrap=getaddrinfo,--defsym=__wrap_getaddrinfo=abort)
  # The same goes for SQLite and its loadable extensions.
  target_link_options(logmill_libraries INTERFACE LINKER:--wrap=dlopen,--defsym=__wrap_dlopen=abort)
  use_headers(spdlog/spdlog.h)
  use_headers(fmt/format.h)
  target_compile_definitions(logmill_libraries INTERFACE FMT_HEADER_ONLY SPDLOG_FMT_EXTERNAL)
else()
  use_pkg_config(${modules} libisal simdjson spdlog)
endif()
