# shoal_equations(<target> <class> <file>) compiles the class template in the file for every SIMD target. The
# target's sources then include <equations/<class>.hpp>, and call equations::<class>(constants).
function(shoal_equations target class file)
  cmake_path(ABSOLUTE_PATH file)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_equations)
  set(source ${folder}/${class}.cpp)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/equations.cpp.in ${source} @ONLY)
  file(CONFIGURE OUTPUT ${folder}/equations/${class}.hpp @ONLY CONTENT [[
#pragma once

#include <shoal/pde.hpp>

namespace equations {
shoal::pde::Equations @class@(const shoal::Vector& constants = {});
}
]])
  target_sources(${target} PRIVATE ${source})
  target_include_directories(${target} PRIVATE ${folder})
  target_link_libraries(${target} PRIVATE shoal::shoal PkgConfig::highway)
  # Unoptimised kernels are a hundred times slower, and without contraction they round alike on every target.
  set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS "-O2;-ffp-contract=off;-fno-math-errno")
endfunction()
