yoke_room(array
  assign.cl assignment.cpp buffer_copy.cpp device_operator.cpp expression.cl expression_node.cpp expression_program.cpp
  expression_text.cpp fused_expression.cpp graph_cutting.cpp node_list.cpp operation_text.cpp steps_text.cpp
  simple_assignment.cpp
  associativity.cpp comparison.cpp scalar.cpp stored_bools.cpp subnormals.cl untyped_array.cpp user_function.cpp views.cpp
)
