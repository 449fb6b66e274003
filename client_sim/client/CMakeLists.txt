kerf_library(client PUBLIC kerf_netcode PRIVATE Boost::headers Threads::Threads)
