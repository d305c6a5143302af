# layer(FOLDER [COLD] [EXCEPT subfolder] [USES library...]) makes one library of src/FOLDER, and adds its *_test.cc
# files to UNIT_TESTS.
# COLD marks code that runs once a request, not once a row; it is optimised less, which halves its build time.
function(layer folder)
  cmake_parse_arguments(LAYER "COLD" "EXCEPT" "USES" ${ARGN})
  string(REPLACE "/" "_" target "nq_${folder}")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${folder}/*.cc)
  if(LAYER_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "/src/${folder}/${LAYER_EXCEPT}/")
  endif()
  set(tests ${sources})
  list(FILTER tests INCLUDE REGEX "_test\\.cc$")
  list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cc$")
  set(LAYERS ${LAYERS} ${folder} PARENT_SCOPE)
  set(UNIT_TESTS ${UNIT_TESTS} ${tests} PARENT_SCOPE)
  if(NOT sources)
    return()
  endif()

  # An object library, as the function families register themselves and nothing names them.
  add_library(${target} OBJECT ${sources})
  target_include_directories(${target} PUBLIC src)
  target_link_libraries(${target} PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS}
                        PRIVATE ${LAYER_USES})
  if(LAYER_COLD)
    compile_quickly(${target} -O1)
  else()
    compile_quickly(${target} -O2)
  endif()
  set(LAYER_TARGETS ${LAYER_TARGETS} ${target} PARENT_SCOPE)
endfunction()

function(layered_executable name)
  if(NOT TARGET check_layers)
    add_custom_target(check_layers
      COMMAND ${CMAKE_COMMAND} "-DLAYERS=${LAYERS}" -P ${PROJECT_SOURCE_DIR}/cmake/CheckLayers.cmake
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/src VERBATIM COMMENT "Checking includes")
  endif()
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE ${LAYER_TARGETS})
  add_dependencies(${name} check_layers)
endfunction()
