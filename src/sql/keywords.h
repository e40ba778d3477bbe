// The words and symbols that the parser and the printer must agree on.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "sql/ast.h"

namespace tarn {

/// Whether a word, given in upper case, needs backticks to be a name.
bool isReservedWord(std::string_view word);

/// Whether a word, given in upper case, is reserved and yet names a function.
bool isReservedFunction(std::string_view word);

/// Whether a word, given in upper case, calls a function even without parentheses.
bool isBareFunction(std::string_view word);

/// The syntax of other dialects that a word or symbol begins. Such a word is not reserved, so it
/// passes for a name, and matters only when a statement fails to parse at it or just after it.
std::optional<std::string_view> foreignFeature(std::string_view key);

/// From loosest to tightest, as in Doris.
enum class Precedence : uint8_t {
  Or,
  Xor,
  And,
  Not,
  Predicate,  ///< IS, BETWEEN, IN and LIKE.
  Comparison,
  BitOr,
  BitAnd,
  Sum,
  Product,
  BitXor,
  Concatenation,  ///< || under PIPES_AS_CONCAT.
  Prefix,
};

struct BinaryOperator {
  std::string_view spelling;
  ast::BinaryOp op;
  Precedence precedence;
};

/// An operator's usual spelling comes before its others.
inline constexpr auto kBinaryOperators = std::to_array<BinaryOperator>({
    {"XOR", ast::BinaryOp::Xor, Precedence::Xor},
    {"=", ast::BinaryOp::Equal, Precedence::Comparison},
    {"==", ast::BinaryOp::Equal, Precedence::Comparison},
    {"!=", ast::BinaryOp::NotEqual, Precedence::Comparison},
    {"<>", ast::BinaryOp::NotEqual, Precedence::Comparison},
    {"<", ast::BinaryOp::Less, Precedence::Comparison},
    {"<=", ast::BinaryOp::LessOrEqual, Precedence::Comparison},
    {">", ast::BinaryOp::Greater, Precedence::Comparison},
    {">=", ast::BinaryOp::GreaterOrEqual, Precedence::Comparison},
    {"<=>", ast::BinaryOp::NullSafeEqual, Precedence::Comparison},
    {"|", ast::BinaryOp::BitOr, Precedence::BitOr},
    {"&", ast::BinaryOp::BitAnd, Precedence::BitAnd},
    {"+", ast::BinaryOp::Add, Precedence::Sum},
    {"-", ast::BinaryOp::Subtract, Precedence::Sum},
    {"*", ast::BinaryOp::Multiply, Precedence::Product},
    {"/", ast::BinaryOp::Divide, Precedence::Product},
    {"DIV", ast::BinaryOp::IntegerDivide, Precedence::Product},
    {"%", ast::BinaryOp::Modulo, Precedence::Product},
    {"MOD", ast::BinaryOp::Modulo, Precedence::Product},
    {"^", ast::BinaryOp::BitXor, Precedence::BitXor},
});

/// In the order of ast::TimeUnit.
inline constexpr auto kTimeUnits = std::to_array<std::string_view>(
    {"year", "quarter", "month", "week", "day", "hour", "minute", "second", "microsecond"});

}  // namespace tarn
