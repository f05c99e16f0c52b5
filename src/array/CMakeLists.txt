yoke_room(array
  expression.cl expression_program.cpp expression_text.cpp node_list.cpp operation_text.cpp
)
