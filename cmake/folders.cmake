# shoal_folder(<library>...) makes the current folder under src/ the target shoal_<folder>.
function(shoal_folder)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(shoal_${folder} STATIC ${sources})
  target_include_directories(shoal_${folder} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(shoal_${folder} PUBLIC ${ARGN})
endfunction()
