kerf_library(net PUBLIC kerf_netcode PRIVATE Boost::headers)
