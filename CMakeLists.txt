cmake_minimum_required(VERSION 3.25)
project(shoal VERSION 0.3.0 LANGUAGES C CXX)

option(SHOAL_TESTS "Configure the tests and benchmarks" ON)
set(SHOAL_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
# Without contraction, a formula rounds the same way on every SIMD target.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno)
# g++ 12 raises these falsely inside std::variant and std::string.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-restrict>")
if(SHOAL_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=${SHOAL_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${SHOAL_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy)

# Otherwise Eigen cuts its sums to suit this CPU's caches, and a study could not be replayed on another.
# The linker keeps one copy of that code, so every folder that uses Eigen needs this.
find_package(Eigen3 REQUIRED NO_MODULE)
# For the same reason it gets a namespace apart from the Eigen of a program that links the library.
target_compile_definitions(Eigen3::Eigen INTERFACE EIGEN_NO_CPUID Eigen=shoal_eigen)

include(cmake/folders.cmake)
include(cmake/embed.cmake)
include(cmake/on_demand.cmake)

# Lowest floor first; see docs/architecture.md.
add_subdirectory(src/core)
add_subdirectory(src/store)
add_subdirectory(src/surrogate)
add_subdirectory(src/infer)
add_subdirectory(src/explore)
add_subdirectory(src/http)
add_subdirectory(src/dispatch)
add_subdirectory(src/hosts)
add_subdirectory(src/hyperbolic)
add_subdirectory(src/umbridge)
add_subdirectory(src/tsunami)
add_subdirectory(src/sites)
add_subdirectory(src/jobs)
add_subdirectory(src/pool)
add_subdirectory(src/campaign)

add_subdirectory(src/library)
add_subdirectory(web)
add_subdirectory(src/study)
add_subdirectory(src/scripting)
add_subdirectory(src/oacis)
add_subdirectory(src/api)
add_subdirectory(src/cli)
add_subdirectory(clients)

if(SHOAL_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(examples/cpp EXCLUDE_FROM_ALL)
endif()
