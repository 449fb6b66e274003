kerf_bench(replay kerf_storage kerf_arenas kerf_geometry)
