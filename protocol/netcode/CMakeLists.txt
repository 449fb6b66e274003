kerf_library(netcode PRIVATE PkgConfig::sodium)
