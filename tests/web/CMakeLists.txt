kerf_test(web kerf_web kerf_client Threads::Threads)
