# Writes registry.c: the commands and the tables of configuration keys that SOURCE_DIR defines.
file(GLOB_RECURSE sources "${SOURCE_DIR}/*.c")
foreach(source IN LISTS sources)
    file(STRINGS "${source}" lines REGEX "^const struct (command [a-z_]+_command|config_key [a-z_]+_config_keys\\[\\]) =")
    foreach(line IN LISTS lines)
        if(line MATCHES "command ([a-z_]+) =")
            string(APPEND declarations "extern const struct command ${CMAKE_MATCH_1};\n")
            string(APPEND commands "&${CMAKE_MATCH_1}, ")
        elseif(line MATCHES "config_key ([a-z_]+)")
            string(APPEND declarations "extern const struct config_key ${CMAKE_MATCH_1}[];\n")
            string(APPEND keys "${CMAKE_MATCH_1}, ")
        endif()
    endforeach()
endforeach()
file(WRITE registry.c "#include \"cli/registry.h\"\n${declarations}"
    "const struct command *const commands[] = {${commands}NULL};\n"
    "const struct config_key *const config_key_tables[] = {${keys}NULL};\n")
