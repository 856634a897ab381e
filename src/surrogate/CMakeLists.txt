find_package(Boost 1.81 REQUIRED CONFIG)
pkg_check_modules(nlopt REQUIRED IMPORTED_TARGET nlopt)

shoal_folder(shoal_core)
target_link_libraries(shoal_surrogate PRIVATE Boost::headers PkgConfig::nlopt PkgConfig::highway)
