# Unity builds: the sources of a folder are compiled a few at a time, which about halves the work, since most of a
# small file's cost is its headers. Batches stay small so that an edit's rebuild is short. A name in an anonymous
# namespace must therefore be unique within its folder.

# `./dev lint` makes each folder one batch, which is faster still, and finds any name that breaks that rule.
set(LOGMILL_BATCH_BYTES 60000 CACHE STRING "About how much source is compiled at once")

# build_in_batches(TARGET SOURCE...)
function(build_in_batches target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE path)
    cmake_path(GET path PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} folder)
    file(SIZE ${source} size)
    # A file belongs to the batch in which its first byte would lie, if the folder's files were laid end to end.
    math(EXPR batch "(0${bytes_in_${folder}}) / ${LOGMILL_BATCH_BYTES}")
    math(EXPR bytes_in_${folder} "0${bytes_in_${folder}} + ${size}")
    set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${folder}_${batch})
  endforeach()
endfunction()
