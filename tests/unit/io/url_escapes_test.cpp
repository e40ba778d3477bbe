#include <string>

#include <gtest/gtest.h>

#include "io/http_client.h"

namespace tarn {
namespace {

TEST(UrlEscapes, EveryByteComesBack) {
  std::string bytes;
  for (int byte = 0; byte <= 0xff; ++byte) {
    bytes += static_cast<char>(byte);
  }
  EXPECT_EQ(unescapePercents(escapeForUrl(bytes)), bytes);
  EXPECT_EQ(unescapePercents(bytes), bytes);
  EXPECT_EQ(unescapePercents("%2f%2F%2541"), "//%41");
}

TEST(UrlEscapes, WhatIsNoEscapeStays) {
  for (const char* text : {"", "%", "100%", "%4", "%4g", "%-1", "%%", "a+b"}) {
    EXPECT_EQ(unescapePercents(text), text);
  }
}

}  // namespace
}  // namespace tarn
