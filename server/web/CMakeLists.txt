kerf_library(web PUBLIC kerf_host kerf_net PRIVATE Boost::headers nlohmann_json::nlohmann_json Threads::Threads)
add_subdirectory(page)
target_link_libraries(kerf_web PRIVATE kerf_page)
