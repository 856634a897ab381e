shoal_folder(shoal_core shoal_store shoal_infer shoal_explore shoal_pool shoal_campaign shoal_web)
target_link_libraries(shoal_study PRIVATE on_demand::netcdf)
target_compile_definitions(shoal_study PRIVATE SHOAL_VERSION="${PROJECT_VERSION}")
