"""Tarn takes for JSON just what Python's parser does, and reads the same value."""

import json
import random

SEEDS = [
    '{"a": [1, -0, 2.5e-3, true, null], "b\\u00e9": {"": "x\\n\\"", "c": []}, "a": false}',
    ' [ {} , "\\ud83d\\ude00" , 99999999999999999999, -9223372036854775809 ] ',
    '"text"',
    "-12.5",
    "null",
]


def damaged(text, generator):
    for _ in range(generator.randrange(3)):
        place = generator.randrange(len(text) + 1)
        insertion = generator.choice(["", "", *'[]{}",:\\0-.et \t'])
        text = text[:place] + insertion + text[place + generator.randrange(2) :]
    return text


def parsed(text):
    """In a list, or None for what is not JSON, or is but has no UTF-8 or no DOUBLE."""
    try:
        members = json.loads(text, object_pairs_hook=list)
        json.dumps(members, ensure_ascii=False, allow_nan=False).encode()
    except ValueError:
        return None
    return [json.loads(text)]


def test_damaged_documents(connection):
    generator = random.Random(1)
    texts = [damaged(generator.choice(SEEDS), generator) for _ in range(4000)]
    assert 1000 < sum(parsed(text) is None for text in texts) < 3000
    with connection.cursor() as cursor:
        cursor.execute("SELECT " + ", ".join(["CAST(%s AS JSON)"] * len(texts)), texts)
        for text, cast in zip(texts, cursor.fetchone(), strict=True):
            assert (None if cast is None else [json.loads(cast)]) == parsed(text), text


def test_text_gives_the_parts_that_its_json_does(connection):
    generator = random.Random(2)
    paths = ["$", "$.a", "$.a[0]", "$.bé", '$.bé.""', "$.bé.c", "$[1]", "$[last]", "$[last - 9]"]
    cases = [
        (damaged(generator.choice(SEEDS), generator), generator.choice(paths)) for _ in range(2000)
    ]
    rows = []
    with connection.cursor() as cursor:
        for call in ["json_extract(%s, %s)", "json_extract(CAST(%s AS JSON), %s)"]:
            arguments = [argument for case in cases for argument in case]
            cursor.execute("SELECT " + ", ".join([call] * len(cases)), arguments)
            rows.append(list(zip(cases, cursor.fetchone(), strict=True)))
    assert rows[0] == rows[1]
    assert sum(part is not None for _, part in rows[0]) > 200
