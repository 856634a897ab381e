find_package(Boost 1.81 REQUIRED CONFIG)

shoal_folder(shoal_core shoal_surrogate)
target_link_libraries(shoal_explore PRIVATE Boost::headers)
