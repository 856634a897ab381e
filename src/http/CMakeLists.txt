find_package(Boost 1.81 REQUIRED CONFIG)

shoal_folder(shoal_core)
target_link_libraries(shoal_http PRIVATE Boost::headers)
