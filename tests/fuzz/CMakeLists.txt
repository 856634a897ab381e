# One table of targets serves two programs: fuzz_test replays the kept inputs, and `./run fuzz` builds fuzzer.
find_package(tomlplusplus REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *targets.cpp)
add_library(fuzz_targets STATIC EXCLUDE_FROM_ALL ${sources})
target_include_directories(fuzz_targets PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(fuzz_targets PRIVATE SHOAL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(fuzz_targets PRIVATE -O0) # They only call the parsers.
target_link_libraries(fuzz_targets PUBLIC shoal_api shoal_tsunami PRIVATE GTest::gmock)

add_executable(fuzz_test EXCLUDE_FROM_ALL replay_test.cpp)
target_compile_options(fuzz_test PRIVATE -O0)
target_link_libraries(fuzz_test PRIVATE fuzz_targets GTest::gmock_main)
gtest_discover_tests(fuzz_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 900)
add_dependencies(tests fuzz_test)

# Clang compiles these files again, with coverage and sanitizers. They come first, so the linker takes only the
# rest from the ordinary build.
set(parsers
  core/json core/numeral core/settings core/table core/table_layout core/table_scanner core/text
  http/address http/gate http/parser http/url
  umbridge/batch umbridge/codec umbridge/dialects umbridge/outline
  hosts/grid_engine hosts/parameters hosts/pbs hosts/reply_line hosts/slurm hosts/xsub sites/agent
  jobs/directory jobs/holding jobs/inputs jobs/model_call
  campaign/cells campaign/condition campaign/executable_record campaign/fields campaign/grid campaign/grid_design
  campaign/host_record campaign/id campaign/model_record campaign/parameters campaign/pattern campaign/points_table
  campaign/queries/aggregates campaign/queries/histogram campaign/queries/lists campaign/queries/page
  campaign/results campaign/selection
  tsunami/grid_reader tsunami/observation tsunami/relief tsunami/scenario tsunami/subfaults tsunami/text_grid
  tsunami/ucsb tsunami/utc tsunami/word_lines
  surrogate/gaussian_process surrogate/surrogate surrogate/training_data
  pool/pool_file study/problem_file study/statistics_tables study/trace_file
  oacis/dump oacis/dump_file oacis/options oacis/record
  oacis/import oacis/import_definitions oacis/import_filters oacis/import_jobs oacis/job_reader oacis/transfer
  scripting/channel scripting/query scripting/selector
  api/files api/marker api/routing api/shapes)
list(TRANSFORM parsers REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/src/\\1.cpp")
add_executable(fuzzer EXCLUDE_FROM_ALL fuzzer.cpp ${parsers})
set_target_properties(fuzzer PROPERTIES EXPORT_COMPILE_COMMANDS OFF
  CXX_COMPILER_LAUNCHER ${CMAKE_CURRENT_SOURCE_DIR}/clang.sh CXX_LINKER_LAUNCHER ${CMAKE_CURRENT_SOURCE_DIR}/clang.sh)
target_compile_options(fuzzer PRIVATE -O1 -g1 -w -fsanitize=fuzzer-no-link,address,undefined
  -fno-sanitize=vptr,function,alignment,null,object-size -fno-sanitize-recover=all)
target_compile_definitions(fuzzer PRIVATE _GLIBCXX_ASSERTIONS SHOAL_VERSION="${PROJECT_VERSION}")
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer,address,undefined -fopenmp)
target_include_directories(fuzzer SYSTEM PRIVATE $<TARGET_PROPERTY:shoal_oacis,INCLUDE_DIRECTORIES>)
target_link_libraries(fuzzer PRIVATE fuzz_targets tomlplusplus::tomlplusplus)
# RapidJSON 1.1 adds to the null pointer of an empty stack, to see whether there is room.
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/core/json.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
