pkg_check_modules(nlopt REQUIRED IMPORTED_TARGET nlopt)

shoal_folder(shoal_core)
target_link_libraries(shoal_surrogate PRIVATE PkgConfig::nlopt PkgConfig::highway)
