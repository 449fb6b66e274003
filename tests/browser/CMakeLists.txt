if(KERF_PAGE)
  kerf_node_test(browser)
  set_tests_properties(browser.page browser.worlds PROPERTIES LABELS browser TIMEOUT 600 PROCESSORS 2)
endif()
