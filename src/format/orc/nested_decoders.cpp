// A struct has no stream but its NULLs. A list or a map also has one of its sizes.
#include <algorithm>
#include <ranges>

#include "base/work_scope.h"
#include "format/orc/column_decoder.h"
#include "vector/reshape.h"

namespace tarn::orc {
namespace {

class ParentDecoder : public ValueDecoder {
 public:
  ParentDecoder(const ColumnLayout& column, StripeReader& stripe) : type_(column.field.type) {
    children_.reserve(column.children.size());
    for (const ColumnLayout& child : column.children) {
      children_.emplace_back(child, stripe);
    }
  }

  void seek(Positions& /*own*/, const IndexPositions& others) override {
    for (ColumnDecoder& child : children_) {
      child.seek(others);
    }
  }

 protected:
  const Type& type() const { return type_; }

  Batch readChildren(size_t count, Rows wanted) {
    Batch children{.rows = wanted.size()};
    for (ColumnDecoder& child : children_) {
      children.columns.push_back(flatten(child.read(count, wanted)));
    }
    return children;
  }

 private:
  Type type_;
  std::vector<ColumnDecoder> children_;
};

class StructDecoder final : public ParentDecoder {
 public:
  using ParentDecoder::ParentDecoder;

  ColumnPtr read(size_t count, Rows wanted) override {
    return Column::nested(type(), wanted.size(), {}, readChildren(count, wanted).columns);
  }
};

class ListDecoder final : public ParentDecoder {
 public:
  ListDecoder(const ColumnLayout& column, StripeReader& stripe)
      : ParentDecoder(column, stripe),
        sizes_(stripe.openIntegers(column.id, StreamKind::Length, IntegerRuns::Sign::Unsigned)),
        memory_(stripe.context().memory, "the items of ORC lists") {}

  ColumnPtr read(size_t count, Rows wanted) override {
    const Buffer sizes = Buffer::allocate<int64_t>(count);
    sizes_.read(count, sizes.as<int64_t>());
    const Buffer offsets = Buffer::zeroed<uint32_t>(wanted.size() + 1);
    memory_.resize(0);
    for (size_t row = 0, found = 0; row < count; ++row) {
      const uint64_t size = sizes.as<uint64_t>()[row];
      const bool isWanted = found < wanted.size() && wanted[found] == row;
      passItems(size, isWanted);
      if (isWanted) {
        const uint64_t end = offsets.as<uint32_t>()[found] + size;
        if (end > INT32_MAX) {
          throwData("its lists have more than {} items in one batch", INT32_MAX);
        }
        offsets.as<uint32_t>()[++found] = end;
      }
    }
    readItems();
    const Schema fields(std::from_range, type().children());
    return Column::nested(type(), wanted.size(), offsets,
                          concatenate(fields, std::exchange(parts_, {})).columns);
  }

  void seek(Positions& own, const IndexPositions& others) override {
    sizes_.seek(own);
    ParentDecoder::seek(own, others);
  }

 private:
  void passItems(uint64_t count, bool areWanted) {
    while (count > 0) {
      const size_t step = std::min(count, kMostDecodedRows - passed_);
      if (areWanted) {
        wantedItems_.append_range(std::views::iota(passed_, passed_ + step));
      }
      count -= step;
      passed_ += step;
      if (passed_ == kMostDecodedRows) {
        readItems();
      }
    }
  }

  void readItems() {
    throwIfWorkCancelled();
    parts_.push_back(readChildren(std::exchange(passed_, 0), wantedItems_));
    memory_.grow(2 * parts_.back().retainedBytes());
    wantedItems_.clear();
  }

  IntegerRuns sizes_;
  MemoryReservation memory_;
  /// The items that the children have yet to read, and the wanted among them.
  size_t passed_ = 0;
  std::vector<uint32_t> wantedItems_;
  std::vector<Batch> parts_;
};

}  // namespace

ValueDecoderPtr decodeNested(const ColumnLayout& column, StripeReader& stripe) {
  if (column.kind == Kind::Struct) {
    return std::make_unique<StructDecoder>(column, stripe);
  }
  return std::make_unique<ListDecoder>(column, stripe);
}

}  // namespace tarn::orc
