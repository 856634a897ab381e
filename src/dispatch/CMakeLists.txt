shoal_folder(shoal_core)
