kerf_test(game kerf_game kerf_arenas kerf_geometry teams_mode Threads::Threads)
