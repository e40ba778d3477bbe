// Taking URLs apart: protocol://userinfo@host:port/path?query#ref. Nothing is checked or decoded.
#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/names.h"
#include "function/families.h"

namespace tarn::functions {
namespace {

using MaybeText = std::optional<Text>;

/// Cuts `text` at its first `mark`, and gives what came after that.
MaybeText cutAt(Text& text, char mark) {
  const size_t place = text.find(mark);
  const MaybeText after = place == Text::npos ? MaybeText() : text.substr(place + 1);
  text = text.substr(0, place);
  return after;
}

constexpr auto kPartNames = std::to_array<Text>(
    {"PROTOCOL", "AUTHORITY", "USERINFO", "HOST", "PORT", "FILE", "PATH", "QUERY", "REF"});

size_t partNamed(Text name) {
  const auto* found =
      std::ranges::find_if(kPartNames, [&](Text known) { return equalsIgnoreCase(known, name); });
  if (found == kPartNames.end()) {
    throwUser(ErrorCode::WrongArguments, "A URL has no part '{}'. Its parts are {}", name,
              fmt::join(kPartNames, ", "));
  }
  return found - kPartNames.begin();
}

std::array<MaybeText, kPartNames.size()> partsOf(Text url) {
  const size_t mark = url.find("://");
  if (mark == Text::npos) {
    return {};
  }
  Text rest = url.substr(mark + 3);
  const MaybeText ref = cutAt(rest, '#');
  const Text authority = rest.substr(0, rest.find_first_of("/?"));
  const Text file = rest.substr(authority.size());
  Text path = file;
  const MaybeText query = cutAt(path, '?');
  const size_t at = authority.rfind('@');
  Text host = authority.substr(at + 1);
  // The colons of an IPv6 address lie within brackets.
  Text afterBrackets = host.substr(host.rfind(']') + 1);
  const MaybeText port = cutAt(afterBrackets, ':');
  host.remove_suffix(port ? port->size() + 1 : 0);
  return {url.substr(0, mark),
          authority,
          onlyIf(at != Text::npos, authority.substr(0, at)),
          host,
          port,
          file,
          path,
          query,
          ref};
}

MaybeBinding bindParseUrl(Call call) {
  partNamed(literalText(call[1]).value_or("HOST"));
  return rowwise([](Text url, Text name) { return partsOf(url)[partNamed(name)]; })
      .with({.canFail = !call[1].constant})
      .bind();
}

Text parameterOf(Text url, Text name) {
  cutAt(url, '#');
  for (MaybeText rest = cutAt(url, '?'); rest;) {
    Text pair = *rest;
    rest = cutAt(pair, '&');
    if (const MaybeText value = cutAt(pair, '='); pair == name) {
      return value.value_or("");
    }
  }
  return {};
}

}  // namespace

void addUrlFunctions(Registry& registry) {
  registry.add({"parse_url", "(url, part) -> STRING",
                "The PROTOCOL, AUTHORITY, USERINFO, HOST, PORT, FILE, PATH, QUERY or REF, or NULL.",
                "parse_url('https://example.org:8080/a?b=1', 'HOST')", "example.org"},
               {2, 2}, bindParseUrl);
  registry.add({"extract_url_parameter", "(url, name) -> STRING",
                "A parameter's value. Empty if there is none.",
                "extract_url_parameter('https://example.org/?a=1&b=2', 'b')", "2"},
               rowwise(parameterOf));
}

}  // namespace tarn::functions
