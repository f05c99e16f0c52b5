yoke_room(discover
  device_facts.cpp device_listing.cpp identity.cpp inventory.cpp device_order.cpp saved_findings.cpp
  selection.cpp selector_matching.cpp selector_parsing.cpp self_test.cl self_test.cpp speed.cl speed.cpp trust.cpp
  device_filter.cpp device_filter_kinds.cpp
)
