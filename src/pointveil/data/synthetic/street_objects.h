#pragma once

#include "pointveil/core/random.h"
#include "pointveil/data/synthetic/solids.h"

// What stands in a generated street. Each is built in metres, on the ground around the origin and
// facing +x.

namespace pointveil::data {

/// A car, or now and then a van.
void vehicle(Solids& solids, Random& random);
void pedestrian(Solids& solids, Random& random);
void cyclist(Solids& solids, Random& random);

/// A skip or a hedge as large as a car; a bin, a bush or a cabinet as a person; a bench or a
/// barrier as a bicycle; a sign or a tree.
void street_clutter(Solids& solids, Random& random);

}  // namespace pointveil::data
