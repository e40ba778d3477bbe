// A whole source in one file: catalogs of 'type'='calendar', whose table `dates.days` has a row for
// each day from 'first_year' to 'last_year'. docs/adding-a-source.md walks through it.
#pragma once

#include "catalog/extensions.h"

namespace tarn::example {

void registerCalendar(Extensions& extensions);

}  // namespace tarn::example
