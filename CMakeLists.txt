cmake_minimum_required(VERSION 3.25)
project(shoal VERSION 0.4.0 LANGUAGES C CXX)

option(SHOAL_TESTS "Configure the tests and benchmarks" ON)
option(SHOAL_BALANCER_ONLY "Build only the balancer, which needs few libraries" OFF)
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

include(cmake/folders.cmake)
include(cmake/embed.cmake)
include(cmake/on_demand.cmake)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)

# The balancer's folders and then the rest, each with its lowest floor first; see docs/architecture.md.
foreach(folder core http dispatch hosts umbridge sites pool)
  add_subdirectory(src/${folder})
endforeach()
if(SHOAL_BALANCER_ONLY)
  add_subdirectory(src/cli)
  add_subdirectory(packaging)
  return()
endif()

# Otherwise Eigen cuts its sums to suit this CPU's caches, and a study could not be replayed on another.
# The linker keeps one copy of that code, so every folder that uses Eigen needs this.
find_package(Eigen3 REQUIRED NO_MODULE)
# For the same reason it gets a namespace apart from the Eigen of a program that links the library.
target_compile_definitions(Eigen3::Eigen INTERFACE EIGEN_NO_CPUID Eigen=shoal_eigen)

add_subdirectory(web)
foreach(folder store surrogate hyperbolic infer explore tsunami jobs campaign library study scripting oacis api cli)
  add_subdirectory(src/${folder})
endforeach()
add_subdirectory(clients)
add_subdirectory(packaging)

if(SHOAL_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(examples/cpp EXCLUDE_FROM_ALL)
endif()
