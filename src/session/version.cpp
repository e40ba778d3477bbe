#include "session/version.h"

namespace tarn {

std::string_view releaseName() {
  return "Tarn " TARN_VERSION;
}

}  // namespace tarn
