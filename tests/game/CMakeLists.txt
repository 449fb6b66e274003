kerf_test(game kerf_game kerf_arenas kerf_geometry Threads::Threads)
target_sources(game_test PRIVATE "${PROJECT_SOURCE_DIR}/examples/teams/teams_mode.cpp")
target_include_directories(game_test PRIVATE "${PROJECT_SOURCE_DIR}/examples/teams")
