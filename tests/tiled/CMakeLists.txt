kerf_test(tiled kerf_cli kerf_tiled kerf_arenas kerf_geometry)
