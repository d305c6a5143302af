# Most of a small file's compile time goes on the libraries' headers and their templates. So those headers are
# precompiled, and the files of one folder are compiled several at a time. Two files of a folder must therefore not
# give one name to different private things.
option(BATCHES "Precompile the common headers, and compile files in batches" ON)
set(BATCH_FILES 12) # a batch of this many compiles well within a minute

set(COMMON_HEADERS <algorithm> <array> <atomic> <charconv> <chrono> <cmath> <condition_variable> <deque> <filesystem>
  <functional> <future> <list> <map> <memory> <mutex> <optional> <set> <span> <string> <thread> <unordered_map>
  <unordered_set> <variant> <vector> <fmt/format.h> <nlohmann/json.hpp>)
list(JOIN COMMON_HEADERS "\n#include " includes)
file(CONFIGURE OUTPUT common_headers.h CONTENT "#include ${includes}\n") # for tools/tidy.py

# GCC takes precompiled headers only at the level of optimisation that made them.
function(precompile_common_headers target level)
  file(CONFIGURE OUTPUT ${target}.cc CONTENT "")
  add_library(${target} OBJECT ${PROJECT_BINARY_DIR}/${target}.cc)
  target_link_libraries(${target} PRIVATE fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
  target_compile_options(${target} PRIVATE ${level})
  target_precompile_headers(${target} PRIVATE ${COMMON_HEADERS})
endfunction()

# compile_quickly(TARGET LEVEL [OWN_HEADERS]) optimises the target at LEVEL, such as -O1.
# OWN_HEADERS is for a target whose flags rule out the precompiled headers.
function(compile_quickly target level)
  cmake_parse_arguments(TARGET "OWN_HEADERS" "" "" ${ARGN})
  target_compile_options(${target} PRIVATE ${level})
  if(NOT BATCHES)
    return()
  endif()
  if(NOT TARGET_OWN_HEADERS)
    if(NOT TARGET common_headers${level})
      precompile_common_headers(common_headers${level} ${level})
    endif()
    target_precompile_headers(${target} REUSE_FROM common_headers${level})
  endif()
  # GCC takes the files of a batch for headers, in which this warning would be right.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP UNITY_BUILD_RELOCATABLE ON)

  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} folder)
    list(APPEND folders ${folder})
    list(APPEND in_${folder} ${source})
  endforeach()
  list(REMOVE_DUPLICATES folders)
  foreach(folder IN LISTS folders)
    list(LENGTH in_${folder} files)
    math(EXPR batches "(${files} + ${BATCH_FILES} - 1) / ${BATCH_FILES}")
    set(index 0)
    foreach(source IN LISTS in_${folder})
      math(EXPR batch "${index} * ${batches} / ${files}")
      math(EXPR index "${index} + 1")
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}_${batch})
    endforeach()
  endforeach()
endfunction()
