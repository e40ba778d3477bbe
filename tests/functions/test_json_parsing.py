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
