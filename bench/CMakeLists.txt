# Each bench/<folder>_bench.cpp is a program that measures src/<folder>.
find_package(benchmark REQUIRED)

add_custom_target(benchmarks)
file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM program)
  string(REGEX REPLACE "_bench$" "" folder ${program})
  add_executable(${program} EXCLUDE_FROM_ALL ${source})
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${program} PRIVATE SHOAL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(${program} PRIVATE shoal_${folder} benchmark::benchmark_main)
  add_dependencies(benchmarks ${program})
endforeach()
