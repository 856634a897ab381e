find_package(Boost 1.81 REQUIRED CONFIG)

shoal_folder(shoal_core)
target_link_libraries(shoal_hosts PRIVATE Boost::headers)
shoal_embed(shoal_hosts host_scripts ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/shell.sh)
