# Gives the target shoal::shoal and the function shoal_equations.
include(CMakeFindDependencyMacro)
find_dependency(fmt)
find_dependency(OpenMP COMPONENTS CXX)
find_dependency(PkgConfig)
find_dependency(Threads)
find_dependency(tomlplusplus)
pkg_check_modules(highway REQUIRED QUIET IMPORTED_TARGET libhwy)
pkg_check_modules(nlopt REQUIRED QUIET IMPORTED_TARGET nlopt)

include(${CMAKE_CURRENT_LIST_DIR}/shoalTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/shoalEquations.cmake)
