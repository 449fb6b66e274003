kerf_bench(workers kerf_sim_world)
