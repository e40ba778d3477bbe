#include "exec/aggregate/group_layout.h"

#include <algorithm>
#include <cstring>

#include "vector/dispatch.h"
#include "vector/hash.h"
#include "vector/ordered_bytes.h"
#include "vector/ordering.h"
#include "vector/reshape.h"

namespace tarn {
namespace {

constexpr size_t kWordBytes = sizeof(uint64_t);

size_t wordsForBytes(size_t bytes) {
  return (bytes + kWordBytes - 1) / kWordBytes;
}

bool isHeldAsString(const Type& type) {
  return type.isBytes() || type.isNested();
}

ColumnPtr hashesOf(const ColumnPtr& column) {
  const Buffer hashes = Buffer::allocate<uint64_t>(column->size());
  hashColumn(column, hashes.as<uint64_t>());
  return Column::flat(TypeKind::BigInt, column->size(), hashes);
}

}  // namespace

GroupLayout::GroupLayout(std::span<const Type> keyTypes,
                         std::span<const AggregateSignature> calls) {
  size_t bytes = 0;
  for (const Type& type : keyTypes) {
    keys_.push_back({.type = type, .offset = bytes});
    bytes += isHeldAsString(type) ? 0 : widthOf(type.physical());
  }
  nullFlagsOffset_ = bytes;
  const bool hasStrings = std::ranges::any_of(keyTypes, isHeldAsString);
  fixedWords_ =
      std::max<size_t>(wordsForBytes(bytes + ((keys_.size() + 7) / 8)), 1) + (hasStrings ? 1 : 0);
  for (Key& key : keys_) {
    if (isHeldAsString(key.type)) {
      key.offset = keyWords() * kWordBytes;
      ++stringCount_;
    }
  }
  rowWords_ = keyWords();
  for (const AggregateSignature& signature : calls) {
    calls_.push_back({.function = makeAggregate(signature), .offset = rowWords_ * kWordBytes});
    rowWords_ += calls_.back().function->stateSize() / kWordBytes;
  }
}

States GroupLayout::states(uint64_t* rows, size_t call) const {
  return {.first = reinterpret_cast<std::byte*>(rows) + calls_[call].offset,
          .stride = rowWords_ * kWordBytes};
}

void GroupLayout::packKeys(const Batch& keys, std::span<DictionaryCache> hashes,
                           uint64_t* packed) const {
  const size_t rows = keys.rows;
  const size_t stride = keyWords() * kWordBytes;
  auto* bytes = reinterpret_cast<uint8_t*>(packed);
  std::memset(bytes, 0, rows * stride);

  for (size_t i = 0; i < keys_.size(); ++i) {
    const ColumnPtr column = flatten(keys.columns[i]);
    uint8_t* __restrict out = bytes + keys_[i].offset;
    dispatchScalar(column->physical(), [&]<typename T> {
      const T* __restrict values = column->values<T>();
      for (size_t row = 0; row < rows; ++row) {
        const T value = canonical(values[row]);
        std::memcpy(out + (row * stride), &value, sizeof(T));
      }
      forEachNull(*column, [&](size_t row) {
        std::memset(out + (row * stride), 0, sizeof(T));
        bytes[(row * stride) + nullFlagsOffset_ + (i / 8)] |= 1U << (i % 8);
      });
    });
    if (column->physical() == Physical::String) {
      const ColumnPtr known = hashes[i].apply(*keys.columns[i], hashesOf);
      const ColumnPtr own = known ? decode(known) : hashesOf(column);
      uint64_t* __restrict word = packed + fixedWords_ - 1;
      for (size_t row = 0; row < rows; ++row, word += keyWords()) {
        *word = fold(*word, column->isNull(row) ? 0 : own->values<uint64_t>()[row]);
      }
    }
  }
}

ColumnPtr GroupLayout::unpackKey(size_t key, const uint64_t* rows, size_t count,
                                 const StringOwners& owners) const {
  const size_t stride = rowWords_ * kWordBytes;
  const auto* bytes = reinterpret_cast<const uint8_t*>(rows);
  const uint8_t* flags = bytes + nullFlagsOffset_ + (key / 8);
  const unsigned flag = 1U << (key % 8);
  const Type& type = keys_[key].type;
  const Type held = type.isNested() ? TypeKind::Binary : type;
  return dispatchScalar(held.physical(), [&]<typename T> {
    const Buffer values = Buffer::allocate<T>(count);
    T* __restrict out = values.as<T>();
    const uint8_t* first = bytes + keys_[key].offset;
    unsigned anyFlags = 0;
    for (size_t row = 0; row < count; ++row) {
      std::memcpy(&out[row], first + (row * stride), sizeof(T));
      anyFlags |= flags[row * stride];
    }
    const auto isValid = [&](size_t row) { return (flags[row * stride] & flag) == 0; };
    const Buffer validity = (anyFlags & flag) != 0 ? bits::generate(count, isValid) : Buffer();
    return Column::flat(held, count, values, validity, held.isBytes() ? owners : nullptr);
  });
}

Batch GroupLayout::unpackKeys(const uint64_t* rows, size_t count,
                              const StringOwners& owners) const {
  Batch batch{.rows = count};
  for (size_t key = 0; key < keys_.size(); ++key) {
    const Type& type = keys_[key].type;
    ColumnPtr column = unpackKey(key, rows, count, owners);
    if (type.isBytes() && !owners) {
      column = detach(column);
    }
    batch.columns.push_back(type.isNested() ? fromOrderedBytes(type, *column) : column);
  }
  return batch;
}

Batch GroupLayout::serialize(uint64_t* rows, size_t count, const StringOwners& owners) const {
  Batch batch = unpackKeys(rows, count, owners);
  for (size_t call = 0; call < calls_.size(); ++call) {
    batch.columns.push_back(function(call).serialize(states(rows, call), count));
  }
  return batch;
}

Batch GroupLayout::finish(uint64_t* rows, size_t count, const StringOwners& owners) const {
  Batch batch = unpackKeys(rows, count, owners);
  for (size_t call = 0; call < calls_.size(); ++call) {
    batch.columns.push_back(function(call).finish(states(rows, call), count));
  }
  return batch;
}

}  // namespace tarn
