pkg_check_modules(md REQUIRED IMPORTED_TARGET libmd)

shoal_folder(shoal_core shoal_store shoal_hosts shoal_jobs shoal_surrogate)
target_link_libraries(shoal_campaign PRIVATE PkgConfig::md)
