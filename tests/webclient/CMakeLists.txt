kerf_test(recorded kerf_protocol)
kerf_node_test(webclient)
