shoal_folder(shoal_campaign shoal_core shoal_explore shoal_hosts shoal_http shoal_infer shoal_jobs
  shoal_pool shoal_store shoal_surrogate shoal_web)
target_link_libraries(shoal_study PRIVATE on_demand::netcdf)
target_compile_definitions(shoal_study PRIVATE SHOAL_VERSION="${PROJECT_VERSION}")
