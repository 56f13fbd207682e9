# Unity builds: the sources of each folder are compiled as one unit. That halves the work, since most of a small file's
# cost is its headers and their templates. A name in an anonymous namespace must therefore be unique in its folder.

set(LOGMILL_EDITED "" CACHE STRING "Sources to compile alone, so that their rebuild is short")

# build_by_folder(TARGET SOURCE...)
function(build_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE path)
    if(path IN_LIST LOGMILL_EDITED)
      continue()
    endif()
    cmake_path(GET path PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${group})
  endforeach()
  # By default GCC stops inlining once a unit has grown by 40%, which would leave the parsers' small functions as calls.
  # It also collects its garbage so often in a large unit that this takes a tenth of its time.
  target_compile_options(${target} PRIVATE
                         $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=150 --param=ggc-min-heapsize=524288>)
endfunction()
