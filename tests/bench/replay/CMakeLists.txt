kerf_bench(replay kerf_replay kerf_arenas kerf_geometry)
