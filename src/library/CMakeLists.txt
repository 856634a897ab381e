# The C++ package: one archive with these folders, and the headers in include/.
set(folders core http umbridge surrogate infer hyperbolic)

find_package(Boost 1.81 REQUIRED CONFIG)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(nlopt REQUIRED IMPORTED_TARGET nlopt)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(TRANSFORM folders REPLACE "(.+)" "$<TARGET_OBJECTS:shoal_\\1>" OUTPUT_VARIABLE objects)
add_library(shoal_library STATIC ${sources} ${objects})
add_library(shoal::shoal ALIAS shoal_library)
set_target_properties(shoal_library PROPERTIES OUTPUT_NAME shoal EXPORT_NAME shoal)
target_compile_features(shoal_library PUBLIC cxx_std_20)
target_include_directories(shoal_library PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src> $<INSTALL_INTERFACE:include>)
target_link_libraries(shoal_library
  PUBLIC fmt::fmt
  PRIVATE $<BUILD_INTERFACE:Boost::headers> OpenMP::OpenMP_CXX PkgConfig::highway PkgConfig::nlopt
          Threads::Threads tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS})
include(shoalEquations.cmake)

# Internal headers that public ones need are installed under shoal/detail, where no user's core/ can hide them.
set(staged ${CMAKE_CURRENT_BINARY_DIR}/staged)
function(stage source destination)
  file(READ ${source} text)
  string(REGEX REPLACE "#include \"(core|hyperbolic|library)/" "#include \"shoal/detail/\\1/" text "${text}")
  file(WRITE ${staged}/${destination} "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
endfunction()
file(REMOVE_RECURSE ${staged})
file(GLOB public CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include/shoal/*)
foreach(header ${public})
  stage(${PROJECT_SOURCE_DIR}/${header} ${header})
endforeach()
file(GLOB engine RELATIVE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/src/hyperbolic/*.hpp)
foreach(header core/error.hpp core/json.hpp core/model.hpp core/vectors.hpp library/kernels.hpp ${engine})
  stage(${PROJECT_SOURCE_DIR}/src/${header} include/shoal/detail/${header})
endforeach()
stage(${CMAKE_CURRENT_SOURCE_DIR}/equations.cpp.in lib/cmake/shoal/equations.cpp.in)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(${staged}/lib/cmake/shoal/shoalConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(DIRECTORY ${staged}/ DESTINATION .)
install(FILES shoalConfig.cmake shoalEquations.cmake DESTINATION lib/cmake/shoal)
install(TARGETS shoal_library EXPORT shoalTargets ARCHIVE DESTINATION lib)
install(EXPORT shoalTargets NAMESPACE shoal:: DESTINATION lib/cmake/shoal)
