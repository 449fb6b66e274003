kerf_test(replay kerf_memory_disk kerf_arenas kerf_geometry nlohmann_json::nlohmann_json PkgConfig::zstd)
# Only this command is needed, and the whole of kerf_cli is slow to build.
target_sources(replay_test PRIVATE "${PROJECT_SOURCE_DIR}/server/cli/replay_command.cpp")
