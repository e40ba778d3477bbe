// It works down the type, a whole column at a time. There is an entry for each row at first. One
// that meets a NULL or an empty list stays at its level; the others go on to the next, and a list
// turns its entry into one for each element.
#include "format/parquet/shredding.h"

#include <utility>
#include <vector>

#include "base/error.h"
#include "vector/reshape.h"

namespace tarn::parquet {
namespace {

struct Entries {
  std::vector<int16_t> definitions;
  std::vector<int16_t> repetitions;
  /// The definition level of the entries that go on, and for each of those its row in the column.
  int16_t level = 0;
  std::vector<uint32_t> rows;
  /// How many lists they have entered.
  int16_t depth = 0;
};

void stopAtNulls(const Column& column, Entries& entries) {
  size_t kept = 0;
  for (size_t next = 0; int16_t& definition : entries.definitions) {
    if (definition == entries.level) {
      const uint32_t row = entries.rows[next++];
      const bool goesOn = !column.isNull(row);
      entries.rows[kept] = row;
      kept += goesOn ? 1 : 0;
      definition += goesOn ? 1 : 0;
    }
  }
  entries.rows.resize(kept);
  ++entries.level;
}

Entries enterLists(const Column& column, const Entries& outer) {
  Entries inner{.level = static_cast<int16_t>(outer.level + 1),
                .depth = static_cast<int16_t>(outer.depth + 1)};
  for (size_t i = 0, next = 0; i < outer.definitions.size(); ++i) {
    size_t items = 0;
    if (outer.definitions[i] == outer.level) {
      const uint32_t* offsets = column.offsets() + outer.rows[next++];
      inner.rows.append_range(std::views::iota(offsets[0], offsets[1]));
      items = offsets[1] - offsets[0];
    }
    const size_t size = inner.definitions.size() + std::max<size_t>(items, 1);
    inner.definitions.resize(size, items == 0 ? outer.definitions[i] : inner.level);
    inner.repetitions.push_back(outer.repetitions[i]);
    inner.repetitions.resize(size, inner.depth);
  }
  return inner;
}

class Shredder {
 public:
  Shredder(std::string_view name, const std::function<void(const LeafValues&)>& write)
      : name_(name), write_(write) {}

  void optional(const ColumnPtr& column, Entries entries) const {
    stopAtNulls(*column, entries);
    present(flatten(column), entries);
  }

 private:
  void key(const ColumnPtr& column, const Entries& entries) const {
    if (std::ranges::any_of(entries.rows, [&](uint32_t row) { return column->isNull(row); })) {
      throwUser(ErrorCode::NullNotAllowed,
                "Cannot write column '{}': a MAP that is stored cannot have a NULL key", name_);
    }
    present(flatten(column), entries);
  }

  void present(const ColumnPtr& column, const Entries& entries) const {
    const std::span<const ColumnPtr> children = column->children();
    switch (column->type().kind()) {
      case TypeKind::Array:
        return optional(children[0], enterLists(*column, entries));
      case TypeKind::Map: {
        Entries pairs = enterLists(*column, entries);
        key(children[0], pairs);
        return optional(children[1], std::move(pairs));
      }
      case TypeKind::Struct:
        for (const ColumnPtr& child : children) {
          optional(child, entries);
        }
        return;
      default:
        // Rows ascend, so as many as the column has are all of them.
        const bool all = entries.rows.size() == column->size();
        write_(
            {entries.definitions, entries.repetitions, all ? column : take(column, entries.rows)});
    }
  }

  std::string_view name_;
  const std::function<void(const LeafValues&)>& write_;
};

}  // namespace

void shred(std::string_view name, const ColumnPtr& column,
           const std::function<void(const LeafValues&)>& write) {
  Shredder(name, write)
      .optional(column, {.definitions = std::vector<int16_t>(column->size()),
                         .repetitions = std::vector<int16_t>(column->size()),
                         .rows = sequence(0, column->size())});
}

}  // namespace tarn::parquet
