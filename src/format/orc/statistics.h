// What a writer's statistics prove, given the faults that writers are known to have had.
#pragma once

#include <string_view>

#include "expr/bounds.h"
#include "format/orc/layout.h"

namespace tarn::orc {

/// `statistics` are those of `rows` rows of the stripe; corrupt ones prove nothing. Instants are
/// bounded as they read in `timeZone`.
ColumnBounds boundsOf(const FileLayout& file, const Stripe& stripe, const ColumnLayout& column,
                      Bytes statistics, uint64_t rows, std::string_view timeZone);

}  // namespace tarn::orc
