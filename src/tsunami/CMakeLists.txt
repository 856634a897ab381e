shoal_on_demand(netcdf netcdf)

shoal_folder(shoal_core shoal_hyperbolic on_demand::netcdf)
target_link_libraries(shoal_tsunami PRIVATE Eigen3::Eigen)
