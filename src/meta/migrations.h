// The metadata store's schema, as the steps that built it.
#pragma once

#include <array>
#include <cstdint>

namespace tarn {

/// A store of format version N has had the first N of these. Users' stores depend on every one
/// that was released, so change the schema only by adding a step.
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
};

inline constexpr int64_t kFormatVersion = kMigrations.size();

}  // namespace tarn
