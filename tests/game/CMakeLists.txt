kerf_test(game kerf_game kerf_arenas kerf_geometry kerf_match_schema teams_mode Threads::Threads)
