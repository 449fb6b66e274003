kerf_test(serve kerf_serve)
