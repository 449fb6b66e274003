kerf_test(host kerf_sim_world)
