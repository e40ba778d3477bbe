"""Where Doris follows MySQL, Tarn gives MySQL's answers, on seeded random arguments."""

import datetime
import random
import re

import pytest

CALLS_EACH = 200
ZONE = "+05:30"


def quoted(text):
    return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'"


class Arguments:
    """Each method writes one random argument. A template names them, as in left({text}, {size})."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def fill(self, template):
        return re.sub(r"\{(\w+)\}", lambda name: str(getattr(self, name[1])()), template)

    def word(self, alphabet, least, most):
        return "".join(self.random.choices(alphabet, k=self.random.randint(least, most)))

    def moment(self, years=(1000, 9000)):
        """Often near the turn of a year or a month, where weeks and months go wrong."""
        year = self.random.choice([self.random.randint(*years), self.random.randint(1995, 2030)])
        start = datetime.datetime(
            year, self.random.choice([1, 1, 3, self.random.randint(1, 12)]), 1
        )
        days = self.random.choice([self.random.randint(-8, 8), self.random.randint(0, 27)])
        return start + datetime.timedelta(days, self.random.randrange(86400))

    def date(self):
        return f"CAST('{self.moment().date()}' AS DATE)"

    def datetime(self):
        return f"CAST('{self.moment()}' AS DATETIME)"

    def precise(self):
        return f"CAST('{self.moment()}.{self.random.randrange(10**6):06}' AS DATETIME(6))"

    def recent(self):
        return f"CAST('{self.moment((1972, 2900))}' AS DATETIME)"

    def near(self):
        seconds = self.random.randrange(86400 * 40)
        return (
            f"CAST('{datetime.datetime(2024, 2, 1) + datetime.timedelta(0, seconds)}' AS DATETIME)"
        )

    def time(self):
        sign, number = self.random.choice(["", "", "-"]), self.random.randrange
        return f"CAST('{sign}{number(200)}:{number(60):02}:{number(60):02}' AS TIME)"

    def format(self):
        codes = [f"%{letter}" for letter in "abcDdefHhIijklMmprSsTUuVvWwXxYy%q"]
        return quoted(self.word([*codes, " ", "-", "é"], 1, 6))

    def unit(self):
        return self.random.choice(
            ["YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "HOUR", "MINUTE", "SECOND"]
        )

    def offset(self):
        return self.random.choice(["'+00:00'", "'-08:00'", "'+13:45'", "'-3:30'"])

    def mode(self):
        return self.random.randrange(8)

    def small(self):
        return self.random.randint(-12, 12)

    def places(self):
        return self.random.randint(-4, 4)

    def size(self):
        return self.random.randint(0, 20)

    def seconds(self):
        return self.random.randrange(2**32)

    def integer(self):
        return self.random.choice([-1, 1]) * self.random.getrandbits(self.random.randint(1, 63))

    def decimal(self):
        return f"{self.random.randint(-9999, 9999)}.{self.word('0459', 4, 4)}"

    def base(self):
        return self.random.choice([2, 8, 10, 16, 36, -10, -16])

    def digits(self):
        return quoted(self.random.choice(["", "", "-"]) + self.word("0179aFz", 1, 10))

    def text(self):
        return "NULL" if self.random.random() < 0.05 else quoted(self.word("aab,, éЖ", 0, 16))

    def part(self):
        return quoted(self.word("ab,é", 1, 2))

    def letter(self):
        return quoted(self.word("ab,é", 1, 1))

    def pattern(self):
        return quoted(self.word("ab%%_é", 0, 5))

    def value(self, depth=3):
        kind = self.random.randrange(5 if depth > 0 else 3)
        children = [self.value(depth - 1) for _ in range(self.random.randrange(4) * (kind > 2))]
        members = [f'"{key}": {child}' for key, child in zip("abc", children, strict=False)]
        scalars = [
            str(self.mode()),
            f'"{self.word("xy", 0, 1)}"',
            self.random.choice(["null", "true"]),
        ]
        return [*scalars, f"[{','.join(children)}]", "{" + ",".join(members) + "}"][kind]

    def json(self):
        return quoted(self.value())

    def path(self):
        return quoted("$" + self.word([".a", ".b", ".c", "[0]", "[1]", "[last]", "[5]"], 0, 2))


def compact(call):
    """MySQL prints JSON with spaces, and unlike Doris casts a bare string with its quotes."""
    return f"replace(CAST(json_array({call}) AS CHAR), ' ', '')"


DATES = [
    *(
        f"{name}({{date}})"
        for name in ["year", "quarter", "month", "day", "dayofweek", "dayofyear", "weekday"]
    ),
    *(
        f"{name}({{date}})"
        for name in ["dayname", "monthname", "weekofyear", "last_day", "to_days"]
    ),
    *(
        f"{name}({{precise}})"
        for name in ["hour", "minute", "second", "microsecond", "date", "time"]
    ),
    *(f"{name}({{time}})" for name in ["hour", "minute", "second", "time_to_sec"]),
    "week({date}, {mode})",
    "yearweek({date}, {mode})",
    "extract({unit} FROM {datetime})",
    "from_days(to_days({date}))",
    "makedate(year({date}), 1 + {size} * 30)",
    "date_add({date}, INTERVAL {small} {unit})",
    "date_sub({precise}, INTERVAL {small} {unit})",
    "timestampadd({unit}, {small}, {datetime})",
    "timestampdiff({unit}, {datetime}, {datetime})",
    "timestampdiff(MONTH, {near}, {near})",
    "datediff({datetime}, {date})",
    "timediff({near}, {near})",
    "timediff({time}, {time})",
    "sec_to_time({small} * 9999)",
    "maketime({small}, {size}, {size} * 4)",
    "date_format({precise}, {format})",
    "time_format({time}, '%H %k %h %l %i %s %f %p %T')",
    "str_to_date(date_format({datetime}, '%e %b %Y %r'), '%e %b %Y %r')",
    "str_to_date(date_format({precise}, '%y%m%d%H%i%s.%f'), '%y%m%d%H%i%s.%f')",
    "str_to_date(date_format({date}, '%X%V %W'), '%X%V %W')",
    "str_to_date(date_format({date}, '%x-%v-%w'), '%x-%v-%w')",
    "str_to_date(date_format({date}, '%Y %u %a'), '%Y %u %a')",
    "str_to_date(date_format({date}, '%j of %Y'), '%j of %Y')",
    "str_to_date(concat(1990 + {size}, '-', {size}, '-', 15 + {size}), '%Y-%m-%d')",
    "unix_timestamp({recent})",
    "from_unixtime({seconds})",
    "from_unixtime({seconds}, {format})",
    "convert_tz({recent}, {offset}, {offset})",
]

STRINGS = [
    *(
        f"{name}({{text}})"
        for name in ["length", "char_length", "bit_length", "upper", "lower", "reverse"]
    ),
    *(f"{name}({{text}})" for name in ["trim", "ltrim", "rtrim", "ascii", "hex", "to_base64"]),
    "char_length(concat({text}, {text}, {text}))",
    "concat({text}, {small}, {text})",
    "concat_ws({text}, {text}, {text}, {text})",
    "substring({text}, {small})",
    "substring({text}, {small}, {small})",
    "substring_index({text}, {letter}, {small} DIV 3)",
    "left({text}, {small})",
    "right({text}, {size})",
    "lpad({text}, {small} + 8, {part})",
    "rpad({text}, {small} + 8, {part})",
    "replace({text}, {part}, {text})",
    "repeat({text}, {small})",
    "space({small})",
    "instr({text}, {part})",
    "locate({part}, {text}, {small})",
    "find_in_set({part}, {text})",
    "field({letter}, {letter}, {letter}, {text})",
    "elt({small} DIV 3, {text}, {text})",
    "strcmp({text}, {text})",
    "{text} LIKE {pattern}",
    "greatest({text}, {text}, {text})",
    "hex(unhex(hex({text})))",
    "hex(from_base64(to_base64({text})))",
    "sha2({text}, 256)",
    "hex(aes_encrypt({text}, concat({part}, repeat('key', {size}))))",
    "inet_ntoa({seconds})",
    "inet_aton(inet_ntoa({seconds}))",
]

NUMBERS = [
    "round({decimal}, {places})",
    "truncate({decimal}, {places})",
    "floor({decimal})",
    "ceil({decimal})",
    "mod({integer}, {small})",
    "{decimal} % {decimal}",
    "{decimal} * {decimal} - {decimal}",
    "sign({small})",
    "abs({integer})",
    "least({integer}, {integer})",
    "bin({integer})",
    "hex({integer})",
    "conv({digits}, {base}, {base})",
]

JSON = [
    compact("json_extract({json}, {path})"),
    compact("json_extract({json}, '$.*[*]')"),
    compact("json_extract({json}, {path}, {path})"),
    "json_length({json})",
    "json_contains({json}, {json})",
    *(f"json_length(json_{edit}({{json}}, {{path}}, 9))" for edit in ["set", "insert", "replace"]),
    compact("json_extract(json_set({json}, {path}, 9), {path})"),
    compact("json_extract(json_insert({json}, {path}, 9), {path})"),
]


def answers(cursor, calls):
    cursor.execute(f"SET time_zone = '{ZONE}'")
    cursor.execute("SELECT " + ", ".join(calls))
    return [cell.decode() if isinstance(cell, bytes) else cell for cell in cursor.fetchone()]


@pytest.mark.parametrize(
    "templates", [DATES, STRINGS, NUMBERS, JSON], ids=["dates", "strings", "numbers", "json"]
)
def test_answers_are_those_of_mysql(templates, server, mysql):
    differences = []
    with server.connect(conv={}, autocommit=None) as connection:
        for template in templates:
            arguments = Arguments(seed=template)
            calls = [arguments.fill(template) for _ in range(CALLS_EACH)]
            both = zip(
                calls, answers(connection.cursor(), calls), answers(mysql, calls), strict=True
            )
            differences += [
                f"{call}: {own!r}, not {its!r}" for call, own, its in both if own != its
            ][:3]
    assert not differences, "\n".join(differences)
