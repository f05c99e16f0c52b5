yoke_room(launch accumulation.cpp argument.cpp argument_check.cpp declarations.cpp dispatcher.cpp grid.cpp
          launch_shape.cpp muster.cpp participant.cpp placement.cpp run.cpp run_report.cpp value_conversion.cpp
          verification.cpp worker_profile.cpp lineup_choice.cpp

          lent_launch.cpp lent_operands.cpp

          array_arguments.cpp array_shares.cpp kernel_call.cpp launch_start.cpp queued_launch.cpp queued_run.cpp repeated_launch.cpp
          stream_launch.cpp

          member_match.cpp partial_launch.cpp)
