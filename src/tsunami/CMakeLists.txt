pkg_check_modules(netcdf REQUIRED IMPORTED_TARGET netcdf)

shoal_folder(shoal_hyperbolic PkgConfig::netcdf)
