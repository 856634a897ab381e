find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(shoal ${sources})
set_target_properties(shoal PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set_source_files_properties(command.cpp PROPERTIES
  COMPILE_OPTIONS -O1
  COMPILE_DEFINITIONS SHOAL_VERSION="${PROJECT_VERSION}")
set_source_files_properties(tsunami.cpp PROPERTIES COMPILE_DEFINITIONS SHOAL_VERSION="${PROJECT_VERSION}")
target_link_libraries(shoal PRIVATE
  shoal_api
  shoal_core
  shoal_pool
  shoal_study
  shoal_tsunami
  CLI11::CLI11)
if(highway_VERSION VERSION_LESS 1.1)
  shoal_on_demand(hwy libhwy)
  target_link_libraries(shoal PRIVATE on_demand::hwy)
  target_link_options(shoal PRIVATE LINKER:--as-needed)
endif()

file(GLOB examples CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/examples/*/*.toml ${PROJECT_SOURCE_DIR}/examples/*/*.csv ${PROJECT_SOURCE_DIR}/examples/*/*.nc
  ${PROJECT_SOURCE_DIR}/examples/*/*pp ${PROJECT_SOURCE_DIR}/examples/*/CMakeLists.txt ${PROJECT_SOURCE_DIR}/examples/*/*.sh
  ${PROJECT_SOURCE_DIR}/examples/*/*.md ${PROJECT_SOURCE_DIR}/examples/*/*.py ${PROJECT_SOURCE_DIR}/examples/*/*.json)
shoal_embed(shoal examples ${PROJECT_SOURCE_DIR}/examples ${examples})

file(CREATE_LINK shoal ${PROJECT_BINARY_DIR}/load-balancer SYMBOLIC)
file(CREATE_LINK shoal ${PROJECT_BINARY_DIR}/oacis_cli SYMBOLIC)
# Install scripts call "$OACIS_ROOT/bin/...", and the build folder can be that root.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
foreach(program shoal oacis_cli oacis_ruby)
  file(CREATE_LINK ../${program} ${PROJECT_BINARY_DIR}/bin/${program} SYMBOLIC)
endforeach()

add_dependencies(shoal shoal_library) # So that all that is installed has been built.
install(TARGETS shoal)
install(FILES ${PROJECT_BINARY_DIR}/load-balancer ${PROJECT_BINARY_DIR}/oacis_cli TYPE BIN)
