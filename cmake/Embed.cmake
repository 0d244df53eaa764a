# Writes the C file OUTPUT, which embeds every file under src/ that is not C, and ECharts.
# See src/base/asset.h.
function(embed_assets output)
    file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/src/*")
    list(FILTER names EXCLUDE REGEX "\\.[ch]$|(^|/)\\.|node_modules")
    list(TRANSFORM names PREPEND "${PROJECT_SOURCE_DIR}/src/" OUTPUT_VARIABLE paths)
    list(APPEND names vendor/echarts.min.js)
    list(APPEND paths "${MUSTER_DEPS}/echarts/echarts.min.js")

    set(code "#include \"base/asset.h\"\n")
    set(n 0)
    foreach(name path IN ZIP_LISTS names paths)
        math(EXPR n "${n} + 1")
        string(APPEND code
            "__asm__(\".pushsection .rodata\\nasset_${n}: .incbin \\\"${path}\\\"\\n"
            "asset_${n}_end: .byte 0\\n.popsection\");\n"
            "extern const char asset_${n}[] __attribute__((visibility(\"hidden\")));\n"
            "extern const char asset_${n}_end[] __attribute__((visibility(\"hidden\")));\n")
        string(APPEND rows "    {\"${name}\", asset_${n}, asset_${n}_end},\n")
    endforeach()
    file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/${output}"
        CONTENT "${code}const struct asset assets[] = {\n${rows}    {0},\n};\n")
    set_source_files_properties("${PROJECT_BINARY_DIR}/${output}" PROPERTIES GENERATED ON OBJECT_DEPENDS "${paths}")
endfunction()
