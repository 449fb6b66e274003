kerf_library(agones PUBLIC kerf_base PRIVATE kerf_client nlohmann_json::nlohmann_json Threads::Threads)
