shoal_folder(shoal_core shoal_surrogate)
target_link_libraries(shoal_infer PRIVATE Eigen3::Eigen)
