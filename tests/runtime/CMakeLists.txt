add_subdirectory(loader)
