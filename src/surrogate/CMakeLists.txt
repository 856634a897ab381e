find_package(Eigen3 REQUIRED NO_MODULE)
pkg_check_modules(nlopt REQUIRED IMPORTED_TARGET nlopt)

shoal_folder(shoal_core)
target_link_libraries(shoal_surrogate PRIVATE Eigen3::Eigen PkgConfig::nlopt PkgConfig::highway)
