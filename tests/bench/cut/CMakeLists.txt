kerf_bench(cut kerf_geometry_support)
