SET VARIABLE min_elapsed_s = $min_elapsed_s;
SET VARIABLE all_states = $all_states;
