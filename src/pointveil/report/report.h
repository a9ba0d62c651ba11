#pragma once

#include <span>
#include <string>

#include "pointveil/core/json.h"
#include "pointveil/core/picture.h"

namespace pointveil::report {

/// The content of a run's HTML report. Any part may be null.
struct Page {
  std::string title;
  Json facts;     ///< an object of scalar values, shown as a list
  Json curves;    ///< from `Curves::to_json`
  Json scores;    ///< a list of what scoring commands returned
  Json pictures;  ///< from `pictures_json`
  std::string settings;
  Json comparison;  ///< what `compare` returned

  /// Returns one self-contained HTML file. Text from users is escaped, and never read as markup.
  std::string html() const;
};

/// Serialises pictures for the page's viewer. Large layers are subsampled, and coordinates are
/// quantised to what a screen can show.
Json pictures_json(std::span<const Picture> pictures);

}  // namespace pointveil::report
