kerf_test(client_sim kerf_load kerf_geometry)
