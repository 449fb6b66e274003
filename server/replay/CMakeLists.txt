kerf_schema(checkpoint checkpoint.fbs)
kerf_library(replay PUBLIC kerf_game kerf_protocol
             PRIVATE kerf_checkpoint_schema nlohmann_json::nlohmann_json PkgConfig::xxhash PkgConfig::zstd)
