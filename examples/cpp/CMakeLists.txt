cmake_minimum_required(VERSION 3.25)
project(shoal_examples CXX)

if(NOT TARGET shoal::shoal)
  find_package(shoal 0.3 REQUIRED)
endif()

add_executable(serve_pendulum serve_pendulum.cpp)
target_link_libraries(serve_pendulum PRIVATE shoal::shoal)

add_executable(infer_pendulum infer_pendulum.cpp)
target_link_libraries(infer_pendulum PRIVATE shoal::shoal)

add_executable(smoke smoke.cpp)
shoal_equations(smoke Smoke smoke.hpp)
