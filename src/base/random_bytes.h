#pragma once

#include <cstddef>
#include <string>

namespace tarn {

/// Fit for keys, salts and tokens: nobody can guess them.
std::string randomBytes(size_t count);
/// So many such bytes, as twice as many hexadecimal digits.
std::string randomDigits(size_t bytes);

}  // namespace tarn
