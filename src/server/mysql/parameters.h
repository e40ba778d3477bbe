// The values with which a client executes a prepared statement:
//
//   a bit for each that is NULL, whether types follow (1), [type (1) and sign (1) of each], values
//
// The values are as in a binary row, but dates and times may stop short where the rest is zero.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "server/mysql/field_type.h"
#include "server/mysql/payload.h"
#include "vector/value.h"

namespace tarn::mysql {

struct ParameterType {
  FieldType type = FieldType::Null;
  bool isUnsigned = false;
};

/// The bytes of the parameters that were sent ahead, by their positions.
using LongData = std::map<size_t, std::string>;

/// `types` are those of the execution before, if any, and become those of this one. Throws a user
/// error for a value that is none, such as 30 February.
std::vector<Value> readParameters(PayloadReader& fields, size_t count,
                                  std::vector<ParameterType>& types, LongData longData);

}  // namespace tarn::mysql
