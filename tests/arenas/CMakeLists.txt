kerf_test(arenas kerf_cli kerf_arenas kerf_geometry PNG::PNG)
