kerf_library(net PUBLIC kerf_netcode)
