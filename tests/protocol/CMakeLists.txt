kerf_test(protocol kerf_protocol)
