kerf_bench(bytes kerf_sim_world)
