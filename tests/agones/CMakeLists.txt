kerf_test(agones kerf_agones)
