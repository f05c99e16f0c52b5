yoke_room(array bell.cl bell_text.cpp
         
  assign.cl assign_rows.cl assignment.cpp buffer_copy.cpp device_operator.cpp expression.cl expression_node.cpp
  expression_program.cpp expression_text.cpp fused_expression.cpp graph_cutting.cpp node_list.cpp operation_text.cpp
  steps_text.cpp simple_assignment.cpp
  associativity.cpp comparison.cpp scalar.cpp stored_bools.cpp subnormals.cl untyped_array.cpp user_function.cpp views.cpp
  concatenation.cpp index_map.cpp lookup.cpp reordering.cpp row_assignment.cpp shape.cpp shaped_views.cpp
  subscripts.cpp walk.cl walk_parameters.cpp
  bit_cast.cpp element_text.cpp geometry.cl geometry.cpp lent_array.cpp npy_file.cpp printing.cpp resizing.cpp
  tied_assignment.cpp tuple_comparison.cpp
)
