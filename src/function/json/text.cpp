#include "function/json/text.h"

#include <algorithm>
#include <iterator>
#include <vector>

#include <fmt/compile.h>
#include <simdjson.h>

namespace tarn::json {
namespace {

namespace dom = simdjson::dom;

/// The length of the value that `text` starts with.
size_t valueLength(std::string_view text) {
  size_t depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    switch (text[i]) {
      case '"':
        for (++i; i < text.size() && text[i] != '"'; ++i) {
          i += text[i] == '\\' ? 1 : 0;
        }
        break;
      case '[':
      case '{':
        ++depth;
        break;
      case ']':
      case '}':
        --depth;
        break;
      case ',':
      case ':':
        if (depth == 0) {
          return i;
        }
        break;
      default:
        break;
    }
  }
  return text.size();
}

void appendDouble(double number, std::string& out) {
  const size_t start = out.size();
  fmt::format_to(std::back_inserter(out), FMT_COMPILE("{}"), number);
  if (out.find_first_of(".e", start) == std::string::npos) {
    out += ".0";
  }
}

}  // namespace

struct Parser::State {
  /// A key and its place in its object.
  using Key = std::pair<std::string_view, size_t>;

  dom::parser parser;
  /// The keys of the objects being written, innermost last.
  std::vector<Key> keys;

  State() { parser.number_as_string(true); }

  void append(dom::element value, std::string& out) {
    switch (value.type()) {
      case dom::element_type::ARRAY:
        return appendArray(value, out);
      case dom::element_type::OBJECT:
        return appendObject(value, out);
      case dom::element_type::STRING:
        return appendQuoted(value, out);
      case dom::element_type::DOUBLE:
        return appendDouble(value, out);
      case dom::element_type::INT64:
        out += fmt::format_int(value.get_int64().value()).c_str();
        return;
      case dom::element_type::UINT64:
        out += fmt::format_int(value.get_uint64().value()).c_str();
        return;
      case dom::element_type::BIGINT:
        out += value.get_bigint().value();
        return;
      case dom::element_type::BOOL:
        out += value.get_bool().value() ? "true" : "false";
        return;
      case dom::element_type::NULL_VALUE:
        out += "null";
    }
  }

  void appendArray(dom::array array, std::string& out) {
    out += '[';
    for (const dom::element element : array) {
      out.append(out.back() == '[' ? 0 : 1, ',');
      append(element, out);
    }
    out += ']';
  }

  /// Of a key that repeats, the last member stays.
  void appendObject(dom::object object, std::string& out) {
    const auto first = std::ssize(keys);
    for (const dom::key_value_pair member : object) {
      keys.emplace_back(member.key, keys.size() - first);
    }
    std::sort(keys.begin() + first, keys.end());
    const bool repeats =
        std::ranges::adjacent_find(keys.begin() + first, keys.end(), {}, &Key::first) != keys.end();
    out += '{';
    for (size_t place = 0; const dom::key_value_pair member : object) {
      const Key own(member.key, place++);
      const auto next =
          repeats ? std::upper_bound(keys.begin() + first, keys.end(), own) : keys.end();
      if (next == keys.end() || next->first != member.key) {
        out.append(out.back() == '{' ? 0 : 1, ',');
        appendQuoted(member.key, out);
        out += ':';
        append(member.value, out);
      }
    }
    out += '}';
    keys.resize(first);
  }
};

Parser::Parser() : state_(std::make_unique<State>()) {}
Parser::Parser(const Parser& /*other*/) : Parser() {}
Parser::~Parser() = default;

bool Parser::normalize(std::string_view text, std::string& out) {
  dom::element root;
  if (state_->parser.parse(text.data(), text.size()).get(root) != simdjson::SUCCESS) {
    return false;
  }
  state_->append(root, out);
  return true;
}

std::optional<std::string_view> Parser::unquote(std::string_view text) {
  if (text.size() < 2 || !text.starts_with('"') || !text.ends_with('"')) {
    return std::nullopt;
  }
  std::string_view characters = text.substr(1, text.size() - 2);
  if (characters.contains('\\') &&
      state_->parser.parse(text.data(), text.size()).get(characters) != simdjson::SUCCESS) {
    return std::nullopt;
  }
  return characters;
}

void appendQuoted(std::string_view text, std::string& out) {
  constexpr std::string_view kSpecial = "\"\\\b\f\n\r\t";
  constexpr std::string_view kEscapes = "\"\\bfnrt";
  const auto needsEscape = [](unsigned char byte) {
    return byte < ' ' || byte == '"' || byte == '\\';
  };
  out += '"';
  for (;; text.remove_prefix(1)) {
    const std::string_view plain(text.begin(), std::ranges::find_if(text, needsEscape));
    out += plain;
    text.remove_prefix(plain.size());
    if (text.empty()) {
      break;
    }
    if (const size_t known = kSpecial.find(text.front()); known != std::string_view::npos) {
      out.append({'\\', kEscapes[known]});
    } else {
      fmt::format_to(std::back_inserter(out), "\\u{:04x}", static_cast<int>(text.front()));
    }
  }
  out += '"';
}

Children::Children(std::string_view value)
    : isObject_(isObject(value)),
      rest_(isObject_ || isArray(value) ? value.substr(1, value.size() - 2) : "") {}

bool Children::next() {
  const auto take = [this] {
    const std::string_view part = rest_.substr(0, valueLength(rest_));
    rest_.remove_prefix(std::min(part.size() + 1, rest_.size()));
    return part;
  };
  if (rest_.empty()) {
    return false;
  }
  key_ = isObject_ ? take() : "";
  value_ = take();
  return true;
}

size_t countChildren(std::string_view value) {
  size_t count = 0;
  for (Children children(value); children.next();) {
    ++count;
  }
  return count;
}

}  // namespace tarn::json
