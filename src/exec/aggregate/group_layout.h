// How one group lies in memory: a row of 64-bit words.
//
//   | fixed-width keys, NULL flags, zeros | hash of the strings | string views | aggregate states |
//   |<------------ compared and hashed as words -------------->|
//
// Keys are packed by width and made canonical, so equal keys have equal words, and a few small keys
// take one word together. The hash word is there only with strings, whose bytes are then compared
// only when all else agrees.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "expr/dictionary_cache.h"
#include "function/aggregate_function.h"
#include "vector/column.h"

namespace tarn {

/// Immutable.
class GroupLayout {
 public:
  GroupLayout(std::span<const Type> keyTypes, std::span<const AggregateSignature> calls);

  /// Adds a word to a hash that is still to be mixed.
  static uint64_t fold(uint64_t hash, uint64_t word) {
    constexpr uint64_t kOddConstant = 0x9e3779b97f4a7c15;
    return (std::rotl(hash, 29) * kOddConstant) + word;
  }

  size_t fixedWords() const { return fixedWords_; }
  size_t stringCount() const { return stringCount_; }
  size_t keyWords() const { return fixedWords_ + (2 * stringCount_); }
  size_t rowWords() const { return rowWords_; }

  size_t callCount() const { return calls_.size(); }
  const AggregateFunction& function(size_t call) const { return *calls_[call].function; }
  States states(uint64_t* rows, size_t call) const;

  /// Writes keyWords() words for each row. Long strings still point into the batch, in which a
  /// nested key must already be its ordered bytes. `hashes` has a cache for each key.
  void packKeys(const Batch& keys, std::span<DictionaryCache> hashes, uint64_t* packed) const;
  /// The keys, then the results, of whole rows. The keys' strings are copied, unless `owners` is
  /// there to keep them alive.
  Batch finish(uint64_t* rows, size_t count, const StringOwners& owners = {}) const;
  /// The same, with each call's state as AggregateFunction::serialize() gives it.
  Batch serialize(uint64_t* rows, size_t count, const StringOwners& owners = {}) const;

 private:
  struct Key {
    Type type;
    /// In bytes from the row's start.
    size_t offset = 0;
  };

  struct Call {
    std::unique_ptr<const AggregateFunction> function;
    size_t offset = 0;
  };

  Batch unpackKeys(const uint64_t* rows, size_t count, const StringOwners& owners) const;
  /// Its strings point where the rows' do.
  ColumnPtr unpackKey(size_t key, const uint64_t* rows, size_t count,
                      const StringOwners& owners) const;

  std::vector<Key> keys_;
  std::vector<Call> calls_;
  size_t nullFlagsOffset_ = 0;
  size_t fixedWords_ = 0;
  size_t stringCount_ = 0;
  size_t rowWords_ = 0;
};

}  // namespace tarn
