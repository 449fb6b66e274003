kerf_test(game kerf_game kerf_arenas kerf_geometry kerf_match_schema teams_mode PkgConfig::lua Threads::Threads)
target_compile_definitions(game_test PRIVATE KERF_FRENZY_SCRIPT="${PROJECT_SOURCE_DIR}/examples/script/frenzy.lua")
