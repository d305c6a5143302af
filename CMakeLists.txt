cmake_minimum_required(VERSION 4.0)
project(nearquery VERSION 0.2.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS ON) # __int128
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-DNDEBUG")
add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
add_compile_options(-ffp-contract=off) # or floats round otherwise on processors that fuse steps
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_compile_options(-fsigned-char) # as on the processors where most testing is done
endif()
# GCC's optimiser raises these falsely inside fmt and the standard library.
add_compile_options(-Wno-maybe-uninitialized -Wno-array-bounds -Wno-stringop-overflow -Wno-stringop-overread)
add_link_options(-fuse-ld=mold -Wl,--as-needed)

option(SANITIZE "Build with Clang's AddressSanitizer and UndefinedBehaviorSanitizer, and add the fuzzer")
if(SANITIZE)
  add_compile_options(-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -gline-tables-only -w)
  add_compile_options("SHELL:-Xclang -fno-pch-timestamp") # as ccache may hand back older precompiled headers
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Batches.cmake)
include(cmake/Embed.cmake)
include(cmake/Console.cmake)
include(cmake/Layers.cmake)

# From the bottom up: a layer includes only from those before it.
layer(platform)
layer(base USES absl::strings absl::time simdjson::simdjson)
layer(geo)
layer(types USES absl::time ICU::uc)
layer(model COLD)
layer(engine USES duckdb)
layer(storage COLD)
layer(catalog COLD)
layer(sql/parser COLD)
layer(sql/probes COLD)
layer(sql/tree COLD)
layer(sql/functions USES absl::strings absl::time re2::re2 ICU::uc ICU::i18n OpenSSL::Crypto simdjson::simdjson
      quickjs psl)
layer(sql/rewrite COLD)
layer(sql/analyzer COLD)
layer(sql/lowering COLD)
layer(learning)
layer(stores COLD)
layer(formats USES Arrow::arrow_shared Parquet::parquet_shared orc CURL::libcurl ZLIB::ZLIB
      libdeflate::libdeflate_shared zstd::libzstd_shared Snappy::snappy simdjson::simdjson ICU::uc
      OpenSSL::Crypto protobuf::libprotobuf absl::crc32c absl::strings re2::re2)
layer(warehouse COLD)
layer(connectors EXCEPT [a-z]+/stubs USES PostgreSQL::PostgreSQL CURL::libcurl OpenSSL::Crypto protobuf::libprotobuf
      absl::time absl::strings re2::re2)
layer(statements COLD USES re2::re2)
layer(jobs COLD USES prometheus-cpp-core)
layer(schedules COLD USES absl::strings re2::re2)
layer(net COLD USES CURL::libcurl OpenSSL::SSL absl::strings)
layer(api COLD EXCEPT grpc USES httplib::httplib ZLIB::ZLIB OpenSSL::Crypto absl::crc32c psl re2::re2)
layer(cli COLD USES CLI11::CLI11 CURL::libcurl ICU::uc absl::crc32c absl::strings edit re2::re2 yaml-cpp)
embed_console(nq_api)
embed(nq_cli ClientSetUps src/cli/connect)
embed(nq_cli PythonModules src/cli/client/python)

file(CREATE_LINK ${ZONEINFO_DIR} ${PROJECT_BINARY_DIR}/zoneinfo SYMBOLIC) # the program looks beside itself
set_source_files_properties(src/cli/flags.cc PROPERTIES COMPILE_DEFINITIONS VERSION="${PROJECT_VERSION}"
                            COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(src/api/rest/row_encoder.cc src/storage/logical_size.cc PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
# The one file that sees Eigen.
set_source_files_properties(src/learning/algebra.cc PROPERTIES COMPILE_OPTIONS "-isystem${EIGEN_DIR}/include/eigen3"
                            SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(src/sql/functions/vectors/rough_products.cc PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=fast"
                            SKIP_PRECOMPILE_HEADERS ON)
# It sets httplib's options, and takes as long as a batch.
set_source_files_properties(src/api/server.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

layered_executable(nearquery src/cli/main.cc)
if(NOT SANITIZE) # which has an allocator of its own
  find_package(mimalloc REQUIRED)
  target_sources(nearquery PRIVATE src/allocator.cc)
  target_link_libraries(nearquery PRIVATE mimalloc)
endif()
layered_executable(nearquery_tests ${UNIT_TESTS} tests/fuzz/inputs_test.cc tests/fuzz/targets.cc)
include(cmake/GrpcModule.cmake)
include(cmake/StubsModule.cmake)
include(cmake/S2Module.cmake)
compile_quickly(nearquery_tests -O0 OWN_HEADERS)
target_link_libraries(nearquery_tests PRIVATE GTest::gtest_main GTest::gmock absl::crc32c)
if(SANITIZE)
  layered_executable(nearquery_fuzzer tests/fuzz/fuzzer.cc tests/fuzz/targets.cc)
  target_link_libraries(nearquery_fuzzer PRIVATE absl::crc32c -fsanitize=fuzzer)
  add_dependencies(nearquery_fuzzer nearquery_s2)
endif()
