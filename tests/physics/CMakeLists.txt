kerf_test(physics kerf_physics box2d::box2d)
