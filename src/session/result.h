#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "vector/column.h"

namespace tarn {

/// What a statement without a result set tells its client.
struct Effect {
  /// How many it wrote or deleted.
  uint64_t rows = 0;
  std::string info;
};

/// What a statement gives: a stream of batches, or nothing but success. Used by one thread at a
/// time. Destroying it before the end stops the query.
class Result {
 public:
  using Source = std::move_only_function<std::optional<Batch>()>;
  using Row = std::vector<Value>;

  /// Success without a result set.
  Result() = default;
  explicit Result(Effect effect) : effect_(std::move(effect)) {}
  Result(Schema schema, Source source) : schema_(std::move(schema)), source_(std::move(source)) {}
  /// For the few rows of a SHOW or an EXPLAIN. Values past the last column are left out.
  static Result ofRows(Schema schema, const std::vector<Row>& rows);

  bool hasResultSet() const { return !schema_.empty(); }
  const Schema& schema() const { return schema_; }
  const Effect& effect() const { return effect_; }

  /// Blocks for the next batch, which has rows; nothing at the end. Throws if the query fails.
  /// BITMAP and HLL values come as NULL.
  std::optional<Batch> next();

 private:
  Schema schema_;
  Source source_;
  Effect effect_;
};

/// The columns of a listing.
Schema textColumns(const std::vector<std::string>& labels);

/// For a message in a listing. It may quote bytes, and a client that cannot decode one row fails on
/// all.
std::string asText(std::string message);

}  // namespace tarn
