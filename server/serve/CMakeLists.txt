kerf_library(serve PUBLIC kerf_web PRIVATE kerf_agones spdlog::spdlog PkgConfig::prometheus resolv)
