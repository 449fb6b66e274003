kerf_test(net kerf_net kerf_client Threads::Threads)
