BEGIN TRANSACTION;
CREATE TABLE store (
        format_version BIGINT NOT NULL,
        change_count BIGINT NOT NULL,
        last_id BIGINT NOT NULL
      , identity TEXT NOT NULL DEFAULT '', warehouse TEXT NOT NULL DEFAULT '', access_count BIGINT NOT NULL DEFAULT 0);
INSERT INTO store VALUES(7,11,7,'5c48649abf61d42fa63a1bd08c6618f4','',6);
CREATE TABLE catalogs (
        id BIGINT PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        comment TEXT NOT NULL,
        created_at BIGINT NOT NULL
      );
CREATE TABLE catalog_properties (
        catalog_id BIGINT NOT NULL REFERENCES catalogs (id) ON DELETE CASCADE,
        name TEXT NOT NULL,
        value TEXT NOT NULL,
        PRIMARY KEY (catalog_id, name)
      );
CREATE TABLE databases (
        id BIGINT PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        created_at BIGINT NOT NULL
      );
INSERT INTO databases VALUES(1,'d',1798698298607921);
CREATE TABLE tables (
        id BIGINT PRIMARY KEY,
        database_id BIGINT NOT NULL,
        name TEXT NOT NULL,
        comment TEXT NOT NULL,
        version BIGINT NOT NULL,
        last_field_id BIGINT NOT NULL,
        created_at BIGINT NOT NULL,
        hidden_since BIGINT NOT NULL
      , definition_count BIGINT NOT NULL DEFAULT 0, last_change BIGINT NOT NULL DEFAULT 0, changed_in BIGINT NOT NULL DEFAULT 0, provenance TEXT NOT NULL DEFAULT '');
INSERT INTO tables VALUES(2,1,'t','',1,2,1798698298622199,0,1,3,1,'');
INSERT INTO tables VALUES(5,1,'keyed','',0,1,1798698298650067,0,1,0,0,'');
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
INSERT INTO fields VALUES(2,1,0,0,'n','bigint',0,0,1,'','',0,'','');
INSERT INTO fields VALUES(2,2,0,1,'twice','bigint',0,0,1,'','',0,'','');
INSERT INTO fields VALUES(5,1,0,0,'word','string',0,0,1,'','',0,'','');
CREATE TABLE table_keys (
        id BIGINT PRIMARY KEY,
        table_id BIGINT NOT NULL REFERENCES tables (id) ON DELETE CASCADE,
        kind BIGINT NOT NULL,
        name TEXT NOT NULL,
        method TEXT NOT NULL,
        comment TEXT NOT NULL
      );
CREATE TABLE key_fields (
        key_id BIGINT NOT NULL REFERENCES table_keys (id) ON DELETE CASCADE,
        position BIGINT NOT NULL,
        field_id BIGINT NOT NULL,
        PRIMARY KEY (key_id, position)
      );
CREATE TABLE table_properties (
        table_id BIGINT NOT NULL REFERENCES tables (id) ON DELETE CASCADE,
        name TEXT NOT NULL,
        value TEXT NOT NULL,
        PRIMARY KEY (table_id, name)
      );
CREATE TABLE views (
        table_id BIGINT PRIMARY KEY REFERENCES tables (id) ON DELETE CASCADE,
        query TEXT NOT NULL,
        sql_mode TEXT NOT NULL,
        catalog_name TEXT NOT NULL,
        database_name TEXT NOT NULL,
        renames_columns BIGINT NOT NULL
      , definer_id BIGINT NOT NULL DEFAULT -1);
INSERT INTO views VALUES(5,CAST(X'ff01d034d9f19df749199bc4114ff07e2f0db0ddaff62d63cc4c638759e84921788060dd5d599279f5d6faa7ecdd64fac4d782dd' AS TEXT),'','internal','d',0,-1);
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
      , partition_id BIGINT NOT NULL DEFAULT 0, bucket BIGINT NOT NULL DEFAULT 0, bucket_scheme TEXT NOT NULL DEFAULT '', holds_tombstones BIGINT NOT NULL DEFAULT 0);
INSERT INTO data_files VALUES(4,2,4,'2/3-2d1c96bed58340e9.parquet',586,6,'',0,0,1,0,0,0,0,'',0);
CREATE TABLE writes (
        id BIGINT PRIMARY KEY,
        table_id BIGINT NOT NULL REFERENCES tables (id) ON DELETE CASCADE,
        begun_at BIGINT NOT NULL,
        aborted BIGINT NOT NULL
      , prepared BIGINT NOT NULL DEFAULT 0, has_delete_signs BIGINT NOT NULL DEFAULT 0);
CREATE TABLE table_versions (
        table_id BIGINT NOT NULL REFERENCES tables (id) ON DELETE CASCADE,
        version BIGINT NOT NULL,
        committed_at BIGINT NOT NULL,
        operation TEXT NOT NULL,
        PRIMARY KEY (table_id, version)
      );
INSERT INTO table_versions VALUES(2,1,1798698298641444,'insert');
INSERT INTO table_versions VALUES(5,0,1798698298650067,'create');
CREATE TABLE partitions (
        id BIGINT PRIMARY KEY,
        table_id BIGINT NOT NULL REFERENCES tables (id) ON DELETE CASCADE,
        name TEXT NOT NULL
      , last_change BIGINT NOT NULL DEFAULT 0, changed_in BIGINT NOT NULL DEFAULT 0);
CREATE TABLE partition_values (
        partition_id BIGINT NOT NULL REFERENCES partitions (id) ON DELETE CASCADE,
        tuple BIGINT NOT NULL,
        position BIGINT NOT NULL,
        kind BIGINT NOT NULL,
        value TEXT NOT NULL,
        PRIMARY KEY (partition_id, tuple, position)
      );
CREATE TABLE prepared_files (
        write_id BIGINT NOT NULL REFERENCES writes (id) ON DELETE CASCADE,
        position BIGINT NOT NULL,
        path TEXT NOT NULL,
        bytes BIGINT NOT NULL,
        row_count BIGINT NOT NULL,
        partition_id BIGINT NOT NULL,
        bucket BIGINT NOT NULL,
        bucket_scheme TEXT NOT NULL,
        PRIMARY KEY (write_id, position)
      );
CREATE TABLE labels (
        write_id BIGINT PRIMARY KEY,
        database_id BIGINT NOT NULL REFERENCES databases (id) ON DELETE CASCADE,
        label TEXT NOT NULL,
        committed BIGINT NOT NULL,
        UNIQUE (database_id, label)
      );
CREATE TABLE jobs (
        id BIGINT PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        comment TEXT NOT NULL,
        starts_at BIGINT NOT NULL,
        repeats_after BIGINT NOT NULL,
        ends_at BIGINT NOT NULL,
        created_at BIGINT NOT NULL,
        statement TEXT NOT NULL,
        user_name TEXT NOT NULL,
        user_host TEXT NOT NULL,
        catalog_name TEXT NOT NULL,
        database_name TEXT NOT NULL,
        due_at BIGINT NOT NULL,
        is_paused BIGINT NOT NULL,
        successes BIGINT NOT NULL,
        failures BIGINT NOT NULL,
        cancellations BIGINT NOT NULL
      , account_id BIGINT NOT NULL DEFAULT -1);
CREATE TABLE job_variables (
        job_id BIGINT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
        name TEXT NOT NULL,
        value TEXT NOT NULL,
        PRIMARY KEY (job_id, name)
      );
CREATE TABLE job_runs (
        id BIGINT PRIMARY KEY,
        job_id BIGINT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
        node_id BIGINT NOT NULL,
        state BIGINT NOT NULL,
        started_at BIGINT NOT NULL,
        ended_at BIGINT NOT NULL,
        row_count BIGINT NOT NULL,
        error TEXT NOT NULL
      );
CREATE TABLE materialized_views (
        table_id BIGINT PRIMARY KEY REFERENCES tables (id) ON DELETE CASCADE,
        query TEXT NOT NULL,
        sql_mode TEXT NOT NULL,
        catalog_name TEXT NOT NULL,
        database_name TEXT NOT NULL,
        time_zone TEXT NOT NULL,
        base_id BIGINT NOT NULL,
        partition_column TEXT NOT NULL,
        refreshes_on BIGINT NOT NULL,
        is_complete BIGINT NOT NULL,
        starts_at BIGINT NOT NULL,
        repeats_after BIGINT NOT NULL,
        is_paused BIGINT NOT NULL
      , definer_id BIGINT NOT NULL DEFAULT -1);
CREATE TABLE view_sources (
        table_id BIGINT NOT NULL REFERENCES tables (id) ON DELETE CASCADE,
        position BIGINT NOT NULL,
        name TEXT NOT NULL,
        PRIMARY KEY (table_id, position)
      );
CREATE TABLE view_refreshes (
        table_id BIGINT PRIMARY KEY REFERENCES tables (id) ON DELETE CASCADE,
        started_at BIGINT NOT NULL,
        ended_at BIGINT NOT NULL,
        extent TEXT NOT NULL,
        error TEXT NOT NULL
      );
CREATE TABLE column_statistics (
        owner_id BIGINT NOT NULL,
        database_name TEXT NOT NULL,
        table_name TEXT NOT NULL,
        partition_name TEXT NOT NULL,
        column_name TEXT NOT NULL,
        id BIGINT NOT NULL,
        column_type TEXT NOT NULL,
        version TEXT NOT NULL,
        estimated_rows BIGINT NOT NULL,
        is_automatic BIGINT NOT NULL,
        collected_at BIGINT NOT NULL,
        row_count BIGINT NOT NULL,
        null_count BIGINT NOT NULL,
        byte_count BIGINT NOT NULL,
        distinct_count BIGINT NOT NULL,
        read_rows BIGINT NOT NULL,
        stretches BIGINT NOT NULL,
        spread TEXT NOT NULL,
        sketch TEXT NOT NULL,
        PRIMARY KEY (owner_id, database_name, table_name, partition_name, column_name)
      );
CREATE TABLE analyze_jobs (
        id BIGINT PRIMARY KEY,
        runner BIGINT NOT NULL,
        catalog_name TEXT NOT NULL,
        database_name TEXT NOT NULL,
        table_name TEXT NOT NULL,
        column_names TEXT NOT NULL,
        is_automatic BIGINT NOT NULL,
        created_at BIGINT NOT NULL,
        state BIGINT NOT NULL,
        finished_steps BIGINT NOT NULL,
        steps BIGINT NOT NULL,
        started_at BIGINT NOT NULL,
        ended_at BIGINT NOT NULL,
        error TEXT NOT NULL
      );
CREATE TABLE store_key (value TEXT NOT NULL);
INSERT INTO store_key VALUES(CAST(X'ff0135b5f1c0ae4c066374ed0d189f8e4e88e8f95a81dc83d57f107291b3e03573aef5849ddc8be0ddcd14f3eed45d705db0612af35b966054334c6c43cb' AS TEXT));
CREATE TABLE grantees (
        id BIGINT PRIMARY KEY,
        name TEXT NOT NULL,
        host TEXT NOT NULL,
        comment TEXT NOT NULL DEFAULT '',
        salted_hash TEXT NOT NULL DEFAULT '',
        challenge_key TEXT NOT NULL DEFAULT '',
        is_locked BIGINT NOT NULL DEFAULT 0,
        most_connections BIGINT NOT NULL DEFAULT 0,
        most_memory BIGINT NOT NULL DEFAULT 0,
        most_seconds BIGINT NOT NULL DEFAULT 0,
        UNIQUE (name, host)
      );
INSERT INTO grantees VALUES(-1,'root','%','','','',0,0,0,0);
INSERT INTO grantees VALUES(-2,'operator','','','','',0,0,0,0);
INSERT INTO grantees VALUES(-3,'admin','','','','',0,0,0,0);
INSERT INTO grantees VALUES(6,'readers','','','','',0,0,0,0);
INSERT INTO grantees VALUES(7,'clerk','127.%','',CAST(X'0148cca8640a7fa71d18364aa0d13cd8a8b621f7e3e5ec1d3965567a43d21065ab51884e3790ab9ec3db03bb534017fb7d' AS TEXT),CAST(X'ff01398a76a06a17add809388adab32d24fc51035be9e794ecfd344a730b87df5ae768a54724f88a4d3bd0aeb1a743f324c3d1770dd21f19c8ee7c5d8183' AS TEXT),0,0,0,60);
CREATE TABLE memberships (
        account_id BIGINT NOT NULL REFERENCES grantees (id) ON DELETE CASCADE,
        role_id BIGINT NOT NULL REFERENCES grantees (id) ON DELETE CASCADE,
        PRIMARY KEY (account_id, role_id)
      );
INSERT INTO memberships VALUES(-1,-2);
INSERT INTO memberships VALUES(7,6);
CREATE TABLE grants (
        grantee_id BIGINT NOT NULL REFERENCES grantees (id) ON DELETE CASCADE,
        catalog_name TEXT NOT NULL,
        database_name TEXT NOT NULL,
        table_name TEXT NOT NULL,
        column_name TEXT NOT NULL,
        privileges BIGINT NOT NULL,
        PRIMARY KEY (grantee_id, catalog_name, database_name, table_name, column_name)
      );
INSERT INTO grants VALUES(-2,'','','','',3);
INSERT INTO grants VALUES(-3,'','','','',2);
INSERT INTO grants VALUES(6,'internal','d','keyed','',8);
INSERT INTO grants VALUES(7,'internal','d','t','n',8);
CREATE TABLE row_policies (
        grantee_id BIGINT NOT NULL REFERENCES grantees (id) ON DELETE CASCADE,
        catalog_name TEXT NOT NULL,
        database_name TEXT NOT NULL,
        table_name TEXT NOT NULL,
        name TEXT NOT NULL,
        is_restrictive BIGINT NOT NULL,
        predicate TEXT NOT NULL,
        sql_mode TEXT NOT NULL,
        home_catalog TEXT NOT NULL,
        home_database TEXT NOT NULL,
        PRIMARY KEY (grantee_id, catalog_name, database_name, table_name, name)
      );
INSERT INTO row_policies VALUES(6,'internal','d','t','even',1,'n % 2 = 0','','internal','d');
CREATE UNIQUE INDEX table_names ON tables (database_id, name) WHERE hidden_since = 0;
CREATE INDEX keys_of_table ON table_keys (table_id);
CREATE INDEX files_of_table ON data_files (table_id, removed_in, position);
CREATE INDEX partitions_of_table ON partitions (table_id);
CREATE INDEX runs_of_job ON job_runs (job_id, id);
CREATE INDEX runs_by_state ON job_runs (state);
CREATE INDEX views_of_table ON materialized_views (base_id);
CREATE INDEX members_of_role ON memberships (role_id);
COMMIT;
