pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)

shoal_folder(shoal_core)
target_link_libraries(shoal_store PRIVATE PkgConfig::sqlite)
