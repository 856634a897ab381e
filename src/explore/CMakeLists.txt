find_package(Boost 1.81 REQUIRED CONFIG)

pkg_check_modules(nlopt REQUIRED IMPORTED_TARGET nlopt)

shoal_folder(shoal_core shoal_surrogate)
target_link_libraries(shoal_explore PRIVATE Boost::headers Eigen3::Eigen PkgConfig::nlopt)
