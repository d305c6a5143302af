# Spherical geometry, as a module beside the program. S2 needs another Abseil than the other libraries, so the
# module takes its headers and libraries from S2_DIR alone, and shares no symbol with the program but its entry.
file(GLOB s2_sources CONFIGURE_DEPENDS src/s2_module/*.cc)
file(GLOB s2_abseil ${S2_DIR}/lib/libabsl_*.so)
add_library(nearquery_s2 MODULE ${s2_sources})
target_include_directories(nearquery_s2 PRIVATE src)
target_include_directories(nearquery_s2 SYSTEM BEFORE PRIVATE ${S2_DIR}/include)
target_compile_options(nearquery_s2 PRIVATE -fvisibility=hidden)
compile_quickly(nearquery_s2 -O1 OWN_HEADERS)
target_link_libraries(nearquery_s2 PRIVATE ${S2_DIR}/lib/libs2.so ${s2_abseil})
if(SANITIZE)
  # Or Abseil's containers gain fields that they lack inside S2's library.
  target_compile_definitions(nearquery_s2 PRIVATE NDEBUG_SANITIZER)
else() # the sanitizers' runtime is in the program
  target_link_options(nearquery_s2 PRIVATE -Wl,--no-undefined)
endif()
add_dependencies(nearquery nearquery_s2)
add_dependencies(nearquery_tests nearquery_s2)
