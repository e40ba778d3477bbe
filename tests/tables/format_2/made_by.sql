-- The first release of format version 2 ran this. warehouse/ is what it wrote, and metadata.sql is a
-- dump of its metadata store. Never make them again.
CREATE DATABASE d;
USE d;
CREATE TABLE t (
  id INT NOT NULL,
  name VARCHAR(10) DEFAULT 'none',
  large LARGEINT,
  price DECIMAL(20, 2),
  stamp DATETIME(3),
  list ARRAY<STRUCT<k:TINYINT, j:JSON>>,
  pairs MAP<STRING, DOUBLE>,
  bits BITMAP,
  sketch HLL,
  INDEX by_name (name) USING INVERTED
) DUPLICATE KEY(id) COMMENT 'kept' DISTRIBUTED BY HASH(id) BUCKETS 4 PROPERTIES ('compression' = 'zstd');
INSERT INTO t VALUES
  (1, 'one', -170141183460469231731687303715884105728, 1.5, '2024-02-29 01:02:03.4',
   [{1, '{"a": [true]}'}], {'m': 2.5}, bitmap_from_string('3,9'), hll_hash('x')),
  (2, 'two', NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (3, 'three', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
DELETE FROM t WHERE id = 2;
UPDATE t SET name = 'changed' WHERE id = 3;
CREATE TABLE latest (k INT, v INT, seq DATE) UNIQUE KEY(k) PROPERTIES ('function_column.sequence_col' = 'seq');
INSERT INTO latest VALUES (1, 10, '2024-01-02');
CREATE TABLE sums (k INT, gone INT MAX, total INT SUM) AGGREGATE KEY(k);
INSERT INTO sums VALUES (1, 0, 5), (1, 0, 6), (2, 0, 1);
ALTER TABLE sums DROP COLUMN gone, MODIFY COLUMN total BIGINT SUM, ADD COLUMN note STRING REPLACE DEFAULT 'old';
CREATE VIEW v AS SELECT * EXCEPT (bits, sketch), bitmap_to_string(bits) AS bits, hll_cardinality(sketch) AS sketch FROM t;
