kerf_library(agones PUBLIC kerf_host PRIVATE kerf_client nlohmann_json::nlohmann_json Threads::Threads)
