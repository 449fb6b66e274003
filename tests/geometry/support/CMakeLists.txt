# Shared by the tests and the benchmark, and optimised, since the properties spend their time here.
kerf_library(geometry_support PUBLIC kerf_geometry PRIVATE GEOS::geos_c)
