shoal_folder(shoal_core shoal_store shoal_infer shoal_pool shoal_web)
target_compile_definitions(shoal_study PRIVATE SHOAL_VERSION="${PROJECT_VERSION}")
