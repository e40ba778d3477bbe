#include <gtest/gtest.h>

#include "format/orc/hybrid_calendar.h"

namespace tarn::orc {
namespace {

using std::chrono::year;

TEST(HybridCalendar, KeepsEachDaysYearMonthAndDay) {
  // Walks back from 1582-10-04 in the Julian calendar, where every fourth year is a leap year.
  int32_t day = kFirstGregorianDay;
  for (int number = 1582; number >= 0; --number) {
    for (unsigned month = number == 1582 ? 10 : 12; month >= 1; --month) {
      const auto end = year(number % 4 == 0 ? 2000 : 2001) / month / std::chrono::last;
      const unsigned last = day == kFirstGregorianDay ? 4 : static_cast<unsigned>(end.day());
      for (unsigned date = last; date >= 1; --date) {
        ASSERT_EQ(fromHybridDay(--day), toDays(year(number) / month / date)) << number;
      }
    }
  }
  EXPECT_EQ(fromHybridDay(kFirstGregorianDay), kFirstGregorianDay);
}

}  // namespace
}  // namespace tarn::orc
