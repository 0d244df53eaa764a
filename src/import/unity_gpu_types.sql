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

-- Lists and maps as text: [m40], ['\'vram23\''], ['a' 'b'], {"a100":2} or {a100=2}.
CREATE MACRO written_items(text) AS
    [trim(item) FOR item IN string_split(regexp_replace(replace(text, ''' ''', ','), '[][{}''"\\]', '', 'g'), ',') IF trim(item) <> ''];
CREATE MACRO written_key(item) AS trim(regexp_extract(item, '^[^:=]*'));
CREATE MACRO written_first_type(text) AS
    CASE WHEN starts_with(text, '{') THEN written_key(written_items(text)[1]) ELSE written_items(text)[1] END;
CREATE MACRO written_types(text, gpus) AS CASE WHEN NOT starts_with(text, '{') THEN listed_types(written_items(text), gpus)
    WHEN len(written_items(text)) > 1
    THEN [{type: written_key(entry), count: TRY_CAST(regexp_extract(entry, '[:=] *([0-9]{1,9})$', 1) AS BIGINT)} FOR entry IN written_items(text)] END;
