# Turns a map from the Tiled editor into an arena's TOML.
kerf_library(tiled PRIVATE kerf_arenas Boost::headers nlohmann_json::nlohmann_json)
