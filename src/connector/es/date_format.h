// What the format of a date field says of its values.
#pragma once

#include <string_view>

#include "vector/type.h"

namespace tarn::es {

/// That of a `date`, which counts milliseconds.
inline constexpr int kMillisScale = 3;

struct DateForm {
  /// The narrowest that holds every value. As in Doris, epoch_millis alone is a BIGINT.
  Type type;
  /// See DateMapping. The first alternative decides.
  bool isInstant = true;
};

/// `formats` are the server's names and Java's patterns, with || between them.
DateForm formOfDates(std::string_view formats, bool hasNanos);

}  // namespace tarn::es
