kerf_library(net PUBLIC kerf_host kerf_netcode)
