find_package(CLI11 REQUIRED)

# The commands of the balancer, which need nothing above pool/.
set(balancer_sources
  balance.cpp command.cpp completion.cpp eval.cpp highway.cpp load_balancer.cpp pool.cpp site_flags.cpp)
add_library(shoal_commands OBJECT ${balancer_sources})
target_link_libraries(shoal_commands PUBLIC shoal_pool PRIVATE CLI11::CLI11)
set_source_files_properties(command.cpp PROPERTIES COMPILE_OPTIONS -O1)
set_source_files_properties(command.cpp tsunami.cpp PROPERTIES COMPILE_DEFINITIONS SHOAL_VERSION="${PROJECT_VERSION}")
file(GLOB scripts CONFIGURE_DEPENDS completion/*)
shoal_embed(shoal_commands completion_scripts ${CMAKE_CURRENT_SOURCE_DIR}/completion ${scripts})
if(highway_VERSION VERSION_LESS 1.1)
  shoal_on_demand(hwy libhwy)
  target_link_libraries(shoal_commands PRIVATE on_demand::hwy)
endif()
target_link_options(shoal_commands INTERFACE LINKER:--as-needed)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_executable(shoal)
target_link_libraries(shoal PRIVATE shoal_commands)
file(CREATE_LINK shoal ${PROJECT_BINARY_DIR}/load-balancer SYMBOLIC)
install(TARGETS shoal)
install(FILES ${PROJECT_BINARY_DIR}/load-balancer TYPE BIN)
if(SHOAL_BALANCER_ONLY)
  target_sources(shoal PRIVATE balancer/main.cpp)
  return()
endif()

# The tests link the balancer alone, which keeps that build working.
add_executable(shoal-balancer EXCLUDE_FROM_ALL balancer/main.cpp)
target_link_libraries(shoal-balancer PRIVATE shoal_commands)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources ${balancer_sources})
target_sources(shoal PRIVATE ${sources})
target_link_libraries(shoal PRIVATE shoal_api shoal_study shoal_tsunami)
add_dependencies(shoal shoal_library) # So that all that is installed has been built.

file(GLOB examples CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/examples/*/*.toml ${PROJECT_SOURCE_DIR}/examples/*/*.csv ${PROJECT_SOURCE_DIR}/examples/*/*.nc
  ${PROJECT_SOURCE_DIR}/examples/*/*pp ${PROJECT_SOURCE_DIR}/examples/*/CMakeLists.txt ${PROJECT_SOURCE_DIR}/examples/*/*.sh
  ${PROJECT_SOURCE_DIR}/examples/*/*.md ${PROJECT_SOURCE_DIR}/examples/*/*.py ${PROJECT_SOURCE_DIR}/examples/*/*.json)
shoal_embed(shoal examples ${PROJECT_SOURCE_DIR}/examples ${examples})

file(CREATE_LINK shoal ${PROJECT_BINARY_DIR}/oacis_cli SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/oacis_cli TYPE BIN)
# Install scripts call "$OACIS_ROOT/bin/...", and the build folder can be that root.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
foreach(program shoal oacis_cli oacis_ruby)
  file(CREATE_LINK ../${program} ${PROJECT_BINARY_DIR}/bin/${program} SYMBOLIC)
endforeach()
