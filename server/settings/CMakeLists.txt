# Reads the files that people write: arenas, the server's settings, and the load tool's scenarios.
kerf_library(settings PRIVATE PkgConfig::tomlplusplus)
