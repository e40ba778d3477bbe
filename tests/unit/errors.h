// For tests of what is thrown.
#pragma once

#include <string>

#include "base/error.h"

namespace tarn {

/// The message of the Error that `work` throws.
template <typename Work>
std::string messageOf(Work work) {
  try {
    work();
    return "no error";
  } catch (const Error& error) {
    return error.what();
  }
}

}  // namespace tarn
