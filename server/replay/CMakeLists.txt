kerf_library(replay PUBLIC kerf_game kerf_protocol PRIVATE nlohmann_json::nlohmann_json PkgConfig::xxhash PkgConfig::zstd)
