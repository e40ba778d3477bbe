"""What the tests of access share."""

import pymysql
import pytest

from tools.server import ask

# MySQL's, for a database, KILL, a table, a column, and a global privilege.
DENIALS = {1044, 1095, 1142, 1143, 1227}

SHOP = """
CREATE DATABASE shop;
CREATE DATABASE hr;
CREATE DATABASE scratch;
CREATE TABLE shop.orders (id INT, region STRING, amount INT, card STRING);
INSERT INTO shop.orders VALUES
  (1, 'east', 10, '1111'), (2, 'west', 20, '2222'), (3, 'east', 30, '3333'), (4, NULL, 40, 'none');
CREATE TABLE shop.items (id INT, name STRING);
INSERT INTO shop.items VALUES (1, 'pen'), (2, 'ink');
CREATE TABLE hr.desks (login STRING, region STRING);
INSERT INTO hr.desks VALUES ('clerk', 'west'), ('other', 'east');
USE shop
"""


class User:
    """One connection. Calling it runs a statement, and gives its rows."""

    def __init__(self, server, name, password="", **options):
        self.connection = server.connect(user=name, password=password, autocommit=True, **options)

    def __call__(self, sql):
        return ask(self.connection, sql)

    def script(self, text):
        for sql in text.split(";\n"):
            self(sql)

    def column(self, sql):
        return [row[0] for row in self(sql)]

    def records(self, sql):
        with self.connection.cursor(pymysql.cursors.DictCursor) as cursor:
            cursor.execute(sql)
            return list(cursor.fetchall())

    def failure(self, sql):
        """The code and the message."""
        with pytest.raises(pymysql.MySQLError) as caught:
            self(sql)
        return caught.value.args

    def is_denied(self, sql):
        """False if it runs. Any other failure fails the test."""
        try:
            self(sql)
        except pymysql.MySQLError as error:
            if error.args[0] in DENIALS or "Access denied" in error.args[1]:
                return True
            raise
        return False

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.connection.open:
            self.connection.close()
