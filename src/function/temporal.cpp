#include "function/temporal.h"

#include <algorithm>

#include "function/cast.h"
#include "function/registry.h"
#include "function/text_parsing.h"

namespace tarn::functions {
namespace {

int writtenPlaces(Text text) {
  const size_t point = text.rfind('.');
  return point == Text::npos ? 0 : std::min<int>(text.size() - point - 1, Type::kMaxDateTimeScale);
}

}  // namespace

int32_t Week::startOfFirst(int year, int mode) {
  const bool fromMonday = (mode & 1) != 0;
  const bool needsFourDays = fromMonday == ((mode & 4) == 0);
  // The week that holds January 4 is the first with four days, and that with January 7 has seven.
  const int32_t held = newYearsDay(year) + (needsFourDays ? 3 : 6);
  return held - ((weekdayOf(held) + (fromMonday ? 0 : 1)) % 7);
}

Week Week::of(int32_t days, int mode) {
  int year = Civil(days).year;
  if ((mode & kWholeWeeks) != 0) {
    year += static_cast<int>(days >= startOfFirst(year + 1, mode)) -
            static_cast<int>(days < startOfFirst(year, mode));
  }
  return {.year = year, .number = (days - startOfFirst(year, mode) + 7) / 7};
}

Type temporalType(const Argument& argument) {
  if (argument.type.isTemporal()) {
    return argument.type;
  }
  const std::string text = literalText(argument).value_or("");
  const std::optional<WrittenTime> time = parseWrittenTime(text);
  if (time && !time->places) {
    return TypeKind::Date;
  }
  const size_t places = time ? time->places.value_or(0) : SIZE_MAX;
  return Type::dateTime(static_cast<int>(std::min<size_t>(places, Type::kMaxDateTimeScale)));
}

Type temporalOrTimeType(const Argument& argument) {
  if (argument.type.is(TypeKind::Time)) {
    return argument.type;
  }
  const std::string text = literalText(argument).value_or("");
  const bool isTime = argument.type.isString() && text.contains(':') && !text.contains(' ') &&
                      !text.contains('T') && parseTime(text);
  return isTime ? Type::time(writtenPlaces(text)) : temporalType(argument);
}

ScalarBinding bindKeepingType(Overload overload, const Type& type, size_t argumentCount) {
  const Type exact = Type::dateTime(type.scale());
  ScalarBinding binding = overload.taking(0, type).returning(exact).bind(argumentCount);
  if (type.is(TypeKind::Date)) {
    binding.result = type;
    binding.kernel = [kernel = binding.kernel](Arguments arguments, size_t rows) {
      std::vector<ColumnPtr> widened(arguments.begin(), arguments.end());
      widened.front() = castColumn(widened.front(), TypeKind::DateTime);
      return castColumn(kernel(widened, rows), TypeKind::Date);
    };
  }
  return binding;
}

}  // namespace tarn::functions
