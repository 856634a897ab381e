shoal_folder(shoal_campaign shoal_http)
target_compile_definitions(shoal_api PRIVATE SHOAL_VERSION="${PROJECT_VERSION}")
