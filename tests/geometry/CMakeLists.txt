kerf_test(geometry kerf_geometry_support rapidcheck box2d::box2d Threads::Threads)
