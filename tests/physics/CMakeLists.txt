kerf_test(physics kerf_physics)
