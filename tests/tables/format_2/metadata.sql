BEGIN TRANSACTION;
CREATE TABLE catalog_properties (
        catalog_id BIGINT NOT NULL REFERENCES catalogs (id) ON DELETE CASCADE,
        name TEXT NOT NULL,
        value TEXT NOT NULL,
        PRIMARY KEY (catalog_id, name)
      );
CREATE TABLE catalogs (
        id BIGINT PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        comment TEXT NOT NULL,
        created_at BIGINT NOT NULL
      );
CREATE TABLE data_files (
        id BIGINT PRIMARY KEY,
        table_id BIGINT NOT NULL REFERENCES tables (id) ON DELETE CASCADE,
        position BIGINT NOT NULL,
        path TEXT NOT NULL,
        bytes BIGINT NOT NULL,
        row_count BIGINT NOT NULL,
        deletes_path TEXT NOT NULL,
        deletes_bytes BIGINT NOT NULL,
        deleted_rows BIGINT NOT NULL,
        added_in BIGINT NOT NULL,
        removed_in BIGINT NOT NULL,
        removed_at BIGINT NOT NULL
      );
INSERT INTO "data_files" VALUES(7,2,7,'2/6-67f1007d02dff72d.parquet',3125,3,'',0,0,1,2,1798277416430735);
INSERT INTO "data_files" VALUES(9,2,7,'2/6-67f1007d02dff72d.parquet',3125,3,'2/8-9216ea3cdc894c74.deletes',18,1,2,3,1798277416494757);
INSERT INTO "data_files" VALUES(11,2,11,'2/10-5cf5e395bad2bfff.parquet',2375,1,'',0,0,3,0,0);
INSERT INTO "data_files" VALUES(12,2,7,'2/6-67f1007d02dff72d.parquet',3125,3,'2/10-1d20db46762a72df.deletes',20,2,3,0,0);
INSERT INTO "data_files" VALUES(18,13,18,'13/16-a7e32cd32582f0e0.parquet',668,1,'',0,0,1,0,0);
INSERT INTO "data_files" VALUES(24,19,24,'19/21-af77a30ee8956128.parquet',685,3,'',0,0,1,1,1798277416726746);
INSERT INTO "data_files" VALUES(25,19,25,'19/21-af77a30ee8956128.parquet',685,3,'19/22-f9e455f20296e6c6.deletes',20,2,1,0,0);
INSERT INTO "data_files" VALUES(26,19,26,'19/23-f5f67810e416ca59.parquet',672,1,'',0,0,1,0,0);
CREATE TABLE databases (
        id BIGINT PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        created_at BIGINT NOT NULL
      );
INSERT INTO "databases" VALUES(1,'d',1798277416279863);
CREATE TABLE fields (
        table_id BIGINT NOT NULL REFERENCES tables (id) ON DELETE CASCADE,
        id BIGINT NOT NULL,
        parent_id BIGINT NOT NULL,
        position BIGINT NOT NULL,
        name TEXT NOT NULL,
        type TEXT NOT NULL,
        size BIGINT NOT NULL,
        scale BIGINT NOT NULL,
        nullable BIGINT NOT NULL,
        aggregate TEXT NOT NULL,
        default_sql TEXT NOT NULL,
        has_initial_value BIGINT NOT NULL,
        initial_value TEXT NOT NULL,
        comment TEXT NOT NULL,
        PRIMARY KEY (table_id, id)
      );
INSERT INTO "fields" VALUES(2,1,0,0,'id','int',0,0,0,'','',0,'','');
INSERT INTO "fields" VALUES(2,2,0,1,'name','string',10,0,1,'','''none''',0,'','');
INSERT INTO "fields" VALUES(2,3,0,2,'large','largeint',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(2,4,0,3,'price','decimal',20,2,1,'','',0,'','');
INSERT INTO "fields" VALUES(2,5,0,4,'stamp','datetime',0,3,1,'','',0,'','');
INSERT INTO "fields" VALUES(2,6,0,5,'list','array',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(2,7,6,6,'element','struct',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(2,8,7,7,'k','tinyint',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(2,9,7,8,'j','json',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(2,10,0,9,'pairs','map',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(2,11,10,10,'key','string',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(2,12,10,11,'value','double',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(2,13,0,12,'bits','bitmap',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(2,14,0,13,'sketch','hll',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(13,1,0,0,'k','int',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(13,2,0,1,'v','int',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(13,3,0,2,'seq','date',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(19,1,0,0,'k','int',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(19,3,0,1,'total','bigint',0,0,1,'SUM','',0,'','');
INSERT INTO "fields" VALUES(19,4,0,2,'note','string',0,0,1,'REPLACE','''old''',1,'old','');
INSERT INTO "fields" VALUES(28,1,0,0,'id','int',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(28,2,0,1,'name','string',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(28,3,0,2,'large','largeint',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(28,4,0,3,'price','decimal',20,2,1,'','',0,'','');
INSERT INTO "fields" VALUES(28,5,0,4,'stamp','datetime',0,3,1,'','',0,'','');
INSERT INTO "fields" VALUES(28,6,0,5,'list','array',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(28,7,6,6,'element','struct',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(28,8,7,7,'k','tinyint',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(28,9,7,8,'j','json',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(28,10,0,9,'pairs','map',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(28,11,10,10,'key','string',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(28,12,10,11,'value','double',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(28,13,0,12,'bits','string',0,0,1,'','',0,'','');
INSERT INTO "fields" VALUES(28,14,0,13,'sketch','bigint',0,0,1,'','',0,'','');
CREATE TABLE key_fields (
        key_id BIGINT NOT NULL REFERENCES table_keys (id) ON DELETE CASCADE,
        position BIGINT NOT NULL,
        field_id BIGINT NOT NULL,
        PRIMARY KEY (key_id, position)
      );
INSERT INTO "key_fields" VALUES(3,0,2);
INSERT INTO "key_fields" VALUES(4,0,1);
INSERT INTO "key_fields" VALUES(5,0,1);
INSERT INTO "key_fields" VALUES(14,0,1);
INSERT INTO "key_fields" VALUES(15,0,3);
INSERT INTO "key_fields" VALUES(27,0,1);
CREATE TABLE store (
        format_version BIGINT NOT NULL,
        change_count BIGINT NOT NULL,
        last_id BIGINT NOT NULL
      );
INSERT INTO "store" VALUES(2,19,28);
CREATE TABLE table_keys (
        id BIGINT PRIMARY KEY,
        table_id BIGINT NOT NULL REFERENCES tables (id) ON DELETE CASCADE,
        kind BIGINT NOT NULL,
        name TEXT NOT NULL,
        method TEXT NOT NULL,
        comment TEXT NOT NULL
      );
INSERT INTO "table_keys" VALUES(3,2,8,'by_name','INVERTED','');
INSERT INTO "table_keys" VALUES(4,2,1,'','','');
INSERT INTO "table_keys" VALUES(5,2,5,'','4','');
INSERT INTO "table_keys" VALUES(14,13,2,'','','');
INSERT INTO "table_keys" VALUES(15,13,4,'','','');
INSERT INTO "table_keys" VALUES(27,19,3,'','','');
CREATE TABLE table_properties (
        table_id BIGINT NOT NULL REFERENCES tables (id) ON DELETE CASCADE,
        name TEXT NOT NULL,
        value TEXT NOT NULL,
        PRIMARY KEY (table_id, name)
      );
INSERT INTO "table_properties" VALUES(2,'compression','zstd');
CREATE TABLE tables (
        id BIGINT PRIMARY KEY,
        database_id BIGINT NOT NULL,
        name TEXT NOT NULL,
        comment TEXT NOT NULL,
        version BIGINT NOT NULL,
        last_field_id BIGINT NOT NULL,
        created_at BIGINT NOT NULL,
        hidden_since BIGINT NOT NULL
      );
INSERT INTO "tables" VALUES(2,1,'t','kept',3,14,1798277416299232,0);
INSERT INTO "tables" VALUES(13,1,'latest','',1,3,1798277416511588,0);
INSERT INTO "tables" VALUES(19,1,'sums','',2,4,1798277416610993,0);
INSERT INTO "tables" VALUES(28,1,'v','',0,14,1798277416779490,0);
CREATE TABLE views (
        table_id BIGINT PRIMARY KEY REFERENCES tables (id) ON DELETE CASCADE,
        query TEXT NOT NULL,
        sql_mode TEXT NOT NULL,
        catalog_name TEXT NOT NULL,
        database_name TEXT NOT NULL,
        renames_columns BIGINT NOT NULL
      );
INSERT INTO "views" VALUES(28,'SELECT * EXCEPT (bits, sketch), bitmap_to_string(bits) AS bits, hll_cardinality(sketch) AS sketch FROM t','','internal','d',0);
CREATE TABLE writes (
        id BIGINT PRIMARY KEY,
        table_id BIGINT NOT NULL REFERENCES tables (id) ON DELETE CASCADE,
        begun_at BIGINT NOT NULL,
        aborted BIGINT NOT NULL
      );
CREATE UNIQUE INDEX table_names ON tables (database_id, name) WHERE hidden_since = 0;
CREATE INDEX keys_of_table ON table_keys (table_id);
CREATE INDEX files_of_table ON data_files (table_id, removed_in, position);
COMMIT;
