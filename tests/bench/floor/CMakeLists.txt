kerf_bench(floor kerf_net)
