kerf_test(cli kerf_cli nlohmann_json::nlohmann_json)
