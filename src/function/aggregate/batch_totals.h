// The sum, least and greatest of a whole batch of integers, in loops that a compiler vectorizes. An
// aggregate without groups then touches its state once a batch.
#pragma once

#include <cstddef>

#include "vector/column.h"

namespace tarn::functions {

/// How many of the first `rows` rows `validity` keeps.
size_t countValid(const Buffer& validity, size_t rows);

/// These take a flat column of integers of up to 64 bits, and skip its NULLs.
Int128 sumOf(const Column& column);
/// These two require a row that is not NULL.
int64_t leastOf(const Column& column);
int64_t greatestOf(const Column& column);

}  // namespace tarn::functions
