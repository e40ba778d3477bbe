// The metadata store's schema, as the steps that built it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "meta/sql_connection.h"

namespace tarn {

/// A store of format version N has had the first N of these. Users' stores depend on every one
/// that was released, so change the schema only by adding a step. PostgreSQL takes the same
/// steps, in the words of postgres_dialect.h.
inline constexpr std::array kMigrations = {
    // 1
    R"sql(
      CREATE TABLE store (
        format_version BIGINT NOT NULL,
        change_count BIGINT NOT NULL,
        last_id BIGINT NOT NULL
      );
      INSERT INTO store VALUES (0, 0, 0);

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
    )sql",
    // 2
    R"sql(
      CREATE TABLE databases (
        id BIGINT PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        created_at BIGINT NOT NULL
      );

      -- A hidden table may outlast its database.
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
      CREATE UNIQUE INDEX table_names ON tables (database_id, name) WHERE hidden_since = 0;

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

      CREATE TABLE table_keys (
        id BIGINT PRIMARY KEY,
        table_id BIGINT NOT NULL REFERENCES tables (id) ON DELETE CASCADE,
        kind BIGINT NOT NULL,
        name TEXT NOT NULL,
        method TEXT NOT NULL,
        comment TEXT NOT NULL
      );
      CREATE INDEX keys_of_table ON table_keys (table_id);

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
      CREATE INDEX files_of_table ON data_files (table_id, removed_in, position);

      CREATE TABLE writes (
        id BIGINT PRIMARY KEY,
        table_id BIGINT NOT NULL REFERENCES tables (id) ON DELETE CASCADE,
        begun_at BIGINT NOT NULL,
        aborted BIGINT NOT NULL
      );
    )sql",
    // 3
    R"sql(
      ALTER TABLE store ADD COLUMN identity TEXT NOT NULL DEFAULT '';
      ALTER TABLE store ADD COLUMN warehouse TEXT NOT NULL DEFAULT '';
      UPDATE store SET identity = lower(hex(randomblob(16)));

      ALTER TABLE tables ADD COLUMN definition_count BIGINT NOT NULL DEFAULT 0;

      CREATE TABLE table_versions (
        table_id BIGINT NOT NULL REFERENCES tables (id) ON DELETE CASCADE,
        version BIGINT NOT NULL,
        committed_at BIGINT NOT NULL,
        operation TEXT NOT NULL,
        PRIMARY KEY (table_id, version)
      );
      INSERT INTO table_versions SELECT id, version, unixepoch() * 1000000, 'upgrade' FROM tables;

      CREATE TABLE partitions (
        id BIGINT PRIMARY KEY,
        table_id BIGINT NOT NULL REFERENCES tables (id) ON DELETE CASCADE,
        name TEXT NOT NULL
      );
      CREATE INDEX partitions_of_table ON partitions (table_id);

      CREATE TABLE partition_values (
        partition_id BIGINT NOT NULL REFERENCES partitions (id) ON DELETE CASCADE,
        tuple BIGINT NOT NULL,
        position BIGINT NOT NULL,
        kind BIGINT NOT NULL,
        value TEXT NOT NULL,
        PRIMARY KEY (partition_id, tuple, position)
      );

      ALTER TABLE data_files ADD COLUMN partition_id BIGINT NOT NULL DEFAULT 0;
      ALTER TABLE data_files ADD COLUMN bucket BIGINT NOT NULL DEFAULT 0;
      ALTER TABLE data_files ADD COLUMN bucket_scheme TEXT NOT NULL DEFAULT '';
      ALTER TABLE data_files ADD COLUMN holds_tombstones BIGINT NOT NULL DEFAULT 0;

      ALTER TABLE writes ADD COLUMN prepared BIGINT NOT NULL DEFAULT 0;
      ALTER TABLE writes ADD COLUMN has_delete_signs BIGINT NOT NULL DEFAULT 0;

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

      -- A label that is not committed counts only while its write is open.
      CREATE TABLE labels (
        write_id BIGINT PRIMARY KEY,
        database_id BIGINT NOT NULL REFERENCES databases (id) ON DELETE CASCADE,
        label TEXT NOT NULL,
        committed BIGINT NOT NULL,
        UNIQUE (database_id, label)
      );
    )sql",
    // 4
    R"sql(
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
      );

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
      CREATE INDEX runs_of_job ON job_runs (job_id, id);
      CREATE INDEX runs_by_state ON job_runs (state);
    )sql",
    // 5
    R"sql(
      ALTER TABLE tables ADD COLUMN last_change BIGINT NOT NULL DEFAULT 0;
      ALTER TABLE tables ADD COLUMN changed_in BIGINT NOT NULL DEFAULT 0;
      ALTER TABLE tables ADD COLUMN provenance TEXT NOT NULL DEFAULT '';
      UPDATE tables SET changed_in = version;

      ALTER TABLE partitions ADD COLUMN last_change BIGINT NOT NULL DEFAULT 0;
      ALTER TABLE partitions ADD COLUMN changed_in BIGINT NOT NULL DEFAULT 0;
      UPDATE partitions SET changed_in = (SELECT version FROM tables WHERE tables.id = table_id);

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
      );
      CREATE INDEX views_of_table ON materialized_views (base_id);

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
    )sql",
    // 6
    R"sql(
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
    )sql",
    // 7
    R"sql(
      ALTER TABLE store ADD COLUMN access_count BIGINT NOT NULL DEFAULT 0;
      CREATE TABLE store_key (value TEXT NOT NULL);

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

      CREATE TABLE memberships (
        account_id BIGINT NOT NULL REFERENCES grantees (id) ON DELETE CASCADE,
        role_id BIGINT NOT NULL REFERENCES grantees (id) ON DELETE CASCADE,
        PRIMARY KEY (account_id, role_id)
      );
      CREATE INDEX members_of_role ON memberships (role_id);

      CREATE TABLE grants (
        grantee_id BIGINT NOT NULL REFERENCES grantees (id) ON DELETE CASCADE,
        catalog_name TEXT NOT NULL,
        database_name TEXT NOT NULL,
        table_name TEXT NOT NULL,
        column_name TEXT NOT NULL,
        privileges BIGINT NOT NULL,
        PRIMARY KEY (grantee_id, catalog_name, database_name, table_name, column_name)
      );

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

      -- Root has NODE_PRIV and ADMIN_PRIV, and is the author of all that came before.
      INSERT INTO grantees (id, name, host)
        VALUES (-1, 'root', '%'), (-2, 'operator', ''), (-3, 'admin', '');
      INSERT INTO memberships VALUES (-1, -2);
      INSERT INTO grants VALUES (-2, '', '', '', '', 3), (-3, '', '', '', '', 2);
      ALTER TABLE views ADD COLUMN definer_id BIGINT NOT NULL DEFAULT -1;
      ALTER TABLE materialized_views ADD COLUMN definer_id BIGINT NOT NULL DEFAULT -1;
      ALTER TABLE jobs ADD COLUMN account_id BIGINT NOT NULL DEFAULT -1;
    )sql",
};

inline constexpr int64_t kFormatVersion = kMigrations.size();

/// Within a transaction, takes the steps that the database lacks. The first makes `table`, whose
/// one row counts them in `format_version`.
void migrate(SqlConnection& database, std::string_view table, bool isNew,
             std::span<const char* const> steps);
/// Throws if a later release of Tarn has written the database.
void requireKnownFormat(const SqlConnection& database, int64_t found, int64_t newest);

}  // namespace tarn
