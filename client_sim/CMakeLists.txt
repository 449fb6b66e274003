add_subdirectory(client)
add_subdirectory(link)
add_subdirectory(bots)
add_subdirectory(load)
