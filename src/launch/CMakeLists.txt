yoke_room(launch accumulation.cl accumulation.cpp argument.cpp argument_check.cpp argument_homes.cpp array_shares.cpp
          bound_images.cpp declarations.cpp dispatcher.cpp grid.cpp image_request.cpp kernel_call.cpp launch_shape.cpp launch_start.cpp
          lent_memory.cpp lineup_choice.cpp member_match.cpp partial_launch.cpp participant.cpp
          placement.cpp planned_launch.cpp queued_launch.cpp queued_run.cpp repeated_launch.cpp run.cpp run_report.cpp
          balanced_launch.cpp loop_balance.cpp loop_timer.cpp reserves.cpp
          team_builds.cpp value_conversion.cpp verification.cpp worker_profile.cpp)
