#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pointveil {

/// Changes ASCII letters only.
std::string lower_case(std::string_view text);

/// Help for someone who typed `unknown`: "did you mean 'x'?", or else the list of choices.
std::string suggest(std::string_view unknown, const std::vector<std::string>& choices);

/// Text from a file, fit for a message: quoted, escaped and cut short.
std::string excerpt(std::string_view text);

/// A word that a shell reads back as `text`.
std::string shell_word(std::string_view text);

}  // namespace pointveil
