#pragma once

#include <span>
#include <string>

#include "pointveil/core/json.h"
#include "pointveil/core/picture.h"

namespace pointveil::report {

/// What a run's page shows. Any part may be null.
struct Page {
  std::string title;
  Json facts;     ///< names with plain values
  Json curves;    ///< from `Curves::to_json`
  Json scores;    ///< a list of what scoring commands returned
  Json pictures;  ///< from `pictures_json`
  std::string settings;
  Json comparison;  ///< what `compare` returned

  /// One HTML file that needs no network. Text from users stays text in it.
  std::string html() const;
};

/// Coordinates are rounded to what a screen can show.
Json pictures_json(std::span<const Picture> pictures);

}  // namespace pointveil::report
