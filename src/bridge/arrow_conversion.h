// Between Tarn's batches and Arrow's, as its C++ objects or the structs of its C data interface.
#pragma once

#include <cstdint>
#include <memory>

#include <arrow/c/abi.h>

#include "vector/column.h"

namespace arrow {
class RecordBatch;
class Schema;
}  // namespace arrow

namespace tarn {

/// Releases what it still holds when it goes out of scope.
template <typename T>
struct ArrowHolder : T {
  ArrowHolder() : T{} {}
  ArrowHolder(const ArrowHolder&) = delete;
  ArrowHolder& operator=(const ArrowHolder&) = delete;
  ~ArrowHolder() {
    if (this->release != nullptr) {
      this->release(this);
    }
  }
};

/// A field of a type that Tarn does not read is Unsupported.
Schema importSchema(const arrow::Schema& fields);
Schema importSchema(ArrowSchema& fields);
/// Checks and copies the values, which must have been read as `schema` or written for it. One that
/// does not fit, such as a date past 9999, is a data error that names its column.
Batch importBatch(const arrow::RecordBatch& rows, const Schema& schema);
Batch importBatch(ArrowArray& rows, ArrowSchema& fields, const Schema& schema);

/// Arrow has no integer of 128 bits, and a DECIMAL(38, 0) does not hold them all.
enum class LargeInts : uint8_t { AsDecimals, AsText };

/// TIME is a duration, JSON is text, and BITMAP and HLL are binary values that are all NULL.
std::shared_ptr<arrow::Schema> exportSchema(const Schema& schema, LargeInts largeInts);
/// `fields` has the types that exportSchema() gives, under any names. The result shares the batch's
/// memory where it can, and keeps that alive. What Arrow cannot hold is a data error that names its
/// column: text that is not UTF-8, or a map's NULL key.
std::shared_ptr<arrow::RecordBatch> exportBatch(const Batch& batch,
                                                const std::shared_ptr<arrow::Schema>& fields);
/// The same two, with LargeInts::AsDecimals.
void exportSchema(const Schema& schema, ArrowSchema& fields);
void exportBatch(const Batch& batch, const Schema& schema, ArrowArray& rows, ArrowSchema& fields);

}  // namespace tarn
