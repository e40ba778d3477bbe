#pragma once

#include <initializer_list>
#include <vector>

#include "expr/expression.h"

namespace tarn {

/// A set of column ids, kept as an ascending list. A query may have very many columns and each set
/// few of them, which would make bitmaps the larger form.
class ColumnSet {
 public:
  ColumnSet() = default;
  /// These two take ids in any order, with repeats.
  explicit ColumnSet(std::vector<ColumnId> columns);
  ColumnSet(std::initializer_list<ColumnId> columns) : ColumnSet(std::vector(columns)) {}

  /// The columns that an expression reads.
  static ColumnSet of(const ExprPtr& expr);

  bool empty() const { return columns_.empty(); }
  size_t size() const { return columns_.size(); }
  auto begin() const { return columns_.begin(); }
  auto end() const { return columns_.end(); }
  const std::vector<ColumnId>& list() const { return columns_; }

  bool contains(ColumnId column) const;
  bool containsAll(const ColumnSet& other) const;
  bool intersects(const ColumnSet& other) const;

  void insert(ColumnId column);
  ColumnSet& operator|=(const ColumnSet& other) { return *this = *this | other; }
  ColumnSet operator|(const ColumnSet& other) const;
  ColumnSet operator&(const ColumnSet& other) const;
  ColumnSet operator-(const ColumnSet& other) const;
  bool operator==(const ColumnSet&) const = default;

  void encode(Encoder& encoder) const;
  static ColumnSet decode(Decoder& decoder);

 private:
  std::vector<ColumnId> columns_;
};

}  // namespace tarn
