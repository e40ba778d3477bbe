#include "base/random_bytes.h"

#include <fmt/ranges.h>
#include <openssl/rand.h>

#include "base/error.h"

namespace tarn {

std::string randomBytes(size_t count) {
  std::string bytes(count, '\0');
  check(RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(count)) == 1,
        "the system gives random bytes");
  return bytes;
}

std::string randomDigits(size_t bytes) {
  return fmt::format("{:02x}", fmt::join(randomBytes(bytes), ""));
}

}  // namespace tarn
