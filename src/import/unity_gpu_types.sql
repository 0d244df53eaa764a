-- The forms of the Unity layout's GPUType. The count of each type is kept only if there are several.
CREATE MACRO no_types() AS NULL::STRUCT(type VARCHAR, count BIGINT)[];

CREATE MACRO counted_types(types) AS CASE WHEN len(map_keys(types)) > 1
    THEN [{type: e.key::VARCHAR, count: e.value::BIGINT} FOR e IN map_entries(types)] END;

-- A list gives counts only if it has an item for each GPU.
CREATE MACRO listed_types(types, gpus) AS CASE WHEN len(types) > 1 AND len(types) = gpus AND list_unique(types) > 1
    THEN [{type: t::VARCHAR, count: len(list_filter(types, lambda other: other = t))}
          FOR t IN list_filter(types, lambda item, place: list_position(types, item) = place)] END;

-- pandas writes a map as a struct with a member for every type in the file.
CREATE MACRO present_types(types) AS
    map_from_entries([e FOR e IN map_entries(types::JSON::MAP(VARCHAR, DOUBLE)) IF e.value > 0]);

CREATE MACRO first_word(types) AS nullif(regexp_extract(types, '[[:alnum:]][\w. -]*'), '');
