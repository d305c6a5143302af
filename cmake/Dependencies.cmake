# Everything but DuckDB comes from the environment in environment.yml, which ./dev puts on the prefix path.
foreach(package absl Arrow CLI11 CURL fmt GTest httplib libdeflate nlohmann_json OpenSSL Parquet PostgreSQL re2
        simdjson Snappy Threads ZLIB zstd)
  find_package(${package} REQUIRED)
endforeach()
find_package(Protobuf CONFIG REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc i18n)
find_path(ZONEINFO_DIR tzdata.zi PATH_SUFFIXES share/zoneinfo REQUIRED)

add_library(duckdb SHARED IMPORTED)
set_target_properties(duckdb PROPERTIES
  IMPORTED_LOCATION "${DUCKDB_DIR}/libduckdb.so"
  INTERFACE_INCLUDE_DIRECTORIES "${DUCKDB_DIR}")

find_library(QUICKJS_LIBRARY quickjs PATH_SUFFIXES quickjs REQUIRED)
add_library(quickjs STATIC IMPORTED)
set_target_properties(quickjs PROPERTIES IMPORTED_LOCATION "${QUICKJS_LIBRARY}")

foreach(library edit orc prometheus-cpp-core psl yaml-cpp) # ORC and prometheus-cpp come with Arrow
  find_library(${library}_FILE ${library} REQUIRED)
  add_library(${library} SHARED IMPORTED)
  set_target_properties(${library} PROPERTIES IMPORTED_LOCATION "${${library}_FILE}")
endforeach()
