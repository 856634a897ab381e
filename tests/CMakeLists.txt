# Each tests/<folder> is one program that tests src/<folder>. Suites whose name ends in Long run
# only under `./run test --long`.
find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_custom_target(tests)
file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(folder IN LISTS folders)
  if(NOT TARGET shoal_${folder})
    continue()
  endif()
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}_test EXCLUDE_FROM_ALL ${sources})
  target_include_directories(${folder}_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_definitions(${folder}_test PRIVATE SHOAL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(${folder}_test PRIVATE -O1) # Tests spend longer compiling than running.
  target_link_libraries(${folder}_test PRIVATE shoal_${folder} GTest::gmock_main rapidcheck)
  gtest_discover_tests(${folder}_test DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES ENVIRONMENT RC_PARAMS=seed=1 TIMEOUT 900)
  add_dependencies(tests ${folder}_test)
endforeach()

pkg_check_modules(netcdf REQUIRED IMPORTED_TARGET netcdf)
target_link_libraries(tsunami_test PRIVATE PkgConfig::netcdf) # It writes files of its own.

add_executable(own_server EXCLUDE_FROM_ALL e2e/own_server.cpp)
target_link_libraries(own_server PRIVATE shoal_umbridge)
add_dependencies(tests own_server shoal-balancer)
add_subdirectory(fuzz)
