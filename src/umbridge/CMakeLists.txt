shoal_folder(shoal_http)
