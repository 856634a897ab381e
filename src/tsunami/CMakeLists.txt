pkg_check_modules(netcdf REQUIRED IMPORTED_TARGET netcdf)

shoal_folder(shoal_hyperbolic PkgConfig::netcdf)
target_link_libraries(shoal_tsunami PRIVATE Eigen3::Eigen)
