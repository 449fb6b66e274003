kerf_test(cli_geometry kerf_cli nlohmann_json::nlohmann_json)
