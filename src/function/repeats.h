// Computing a costly function once for the rows of a batch that have the same text. Columns of
// logs repeat their values, yet often have too many of them to be stored with a dictionary.
#pragma once

#include "function/scalar_function.h"

namespace tarn {

/// `kernel` is deterministic, and takes a string first. It is spared rows only where all its other
/// arguments are constant. Looking for repeats costs a hash of each text.
ScalarKernel oncePerText(ScalarKernel kernel);

}  // namespace tarn
