shoal_folder(shoal_core shoal_http)
