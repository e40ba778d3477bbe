// From Tarn's types and columns to liborc's.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include <orc/Type.hh>
#include <orc/Vector.hh>

#include "vector/column.h"

namespace tarn::orc {

namespace library = ::orc;

/// A struct of the fields. Throws a user error if two have one name.
std::unique_ptr<library::Type> typeToWrite(std::span<const Field> fields);

/// Fills a batch of that type. It points into the result, which must outlive its use.
[[nodiscard]] std::vector<ColumnPtr> fillBatch(const Batch& batch,
                                               library::ColumnVectorBatch& target);

}  // namespace tarn::orc
