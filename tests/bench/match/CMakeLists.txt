kerf_bench(match kerf_game kerf_arenas kerf_geometry)
