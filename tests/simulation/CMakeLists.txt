kerf_test(simulation kerf_ordeal)
