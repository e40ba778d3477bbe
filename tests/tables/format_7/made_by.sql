-- The first release of format version 7 ran this in `tarn sql`. warehouse/ and secret.key are what it wrote, and
-- metadata.sql is a dump of its metadata store. Never make them again.
CREATE DATABASE d;
USE d;
CREATE TABLE t AS SELECT number n, number * 2 twice FROM numbers('number' = '6');
CREATE VIEW keyed AS SELECT 'password' word;
CREATE ROLE readers;
GRANT SELECT_PRIV ON d.keyed TO ROLE readers;
CREATE USER clerk@'127.%' IDENTIFIED BY 'kept' DEFAULT ROLE readers;
GRANT SELECT_PRIV(n) ON t TO clerk@'127.%';
CREATE ROW POLICY even ON t AS RESTRICTIVE TO ROLE readers USING (n % 2 = 0);
SET PROPERTY FOR clerk 'query_timeout' = '60';
